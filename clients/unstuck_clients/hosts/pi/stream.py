"""`pi --mode json`."""

from collections.abc import Iterator

from unstuck_protocol import Channel, ContextCompacted, Report

from ...formats.streams.agent import HostStream
from ...formats.streams.content import content_text
from ...formats.streams.translator import MAIN, Record, as_record, as_records, as_text, total

_DELTAS: dict[str, Channel] = {
    "thinking_delta": "thinking",
    "text_delta": "text",
    "toolcall_delta": "tool_args",
}
_BLOCKS: dict[str, Channel] = {"thinking": "thinking", "text": "text"}


class PiStream(HostStream):
    format = "pi"

    def __init__(self) -> None:
        super().__init__()
        self._streamed: set[Channel] = set()
        self._stop_reason = ""
        self._error = ""
        # `agent_end` also comes before each of Pi's own retries, and older releases lack `agent_settled`.
        self._may_be_over = False

    @staticmethod
    def recognises(record: Record) -> bool:
        # A saved session opens with the same header, so that proves nothing.
        return record.get("type") in ("agent_start", "message_update", "tool_execution_start")

    def finish(self) -> list[Report]:
        return list(self._settle()) if self._may_be_over else super().finish()

    def _translate(self, record: Record) -> Iterator[Report]:
        match record.get("type"):
            case "session":
                self.conversation = as_text(record.get("id")) or None
            case "agent_start" | "agent_end" as kind:
                self._may_be_over = kind == "agent_end"
            case "agent_settled":
                yield from self._settle(aborted=bool(record.get("aborted")))
            case "turn_start":
                yield from self._agent.end_turn()
            case "message_update":
                event = as_record(record.get("assistantMessageEvent"))
                if channel := _DELTAS.get(as_text(event.get("type"))):
                    self._streamed.add(channel)
                    yield from self._agent.say(channel, as_text(event.get("delta")))
            case "message_end":
                yield from self._message(as_record(record.get("message")))
            case "compaction_end" | "auto_compaction_end" if record.get("result"):
                yield ContextCompacted(MAIN)

    def _message(self, message: Record) -> Iterator[Report]:
        match message.get("role"):
            case "user":
                yield from self._agent.prompt(content_text(message.get("content")))
            case "assistant":
                yield from self._assistant(message)
            case "toolResult":
                call_id, text = as_text(message.get("toolCallId")), content_text(message.get("content"))
                yield from self._agent.result(call_id, text, bool(message.get("isError")))

    def _assistant(self, message: Record) -> Iterator[Report]:
        self.input_tokens += total(message.get("usage"), "input", "cacheRead", "cacheWrite")
        self.output_tokens += total(message.get("usage"), "output")
        self._stop_reason = as_text(message.get("stopReason"))
        self._error = as_text(message.get("errorMessage"))
        streamed, self._streamed = self._streamed, set()
        for block in as_records(message.get("content")):
            kind = as_text(block.get("type"))
            if kind == "toolCall" and self._stop_reason not in ("error", "aborted"):
                self._agent.call(as_text(block.get("id")), as_text(block.get("name")), block.get("arguments"))
            elif kind in _BLOCKS and _BLOCKS[kind] not in streamed:
                yield from self._agent.say(_BLOCKS[kind], as_text(block.get(kind)))
        yield from self._agent.end_response()

    def _settle(self, *, aborted: bool = False) -> Iterator[Report]:
        reason, self._stop_reason, self._may_be_over = self._stop_reason, "", False
        error = (self._error or "failed") if reason == "error" else None
        return self._agent.end_run(error, interrupted=aborted or reason == "aborted")
