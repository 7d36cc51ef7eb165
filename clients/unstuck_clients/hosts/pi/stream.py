"""`pi --mode json`."""

from unstuck.for_clients import MARKER
from unstuck_protocol import Channel, Report

from ...formats.apis.parts import add_streamed_response, error_flag
from ...formats.content import text_of
from ...formats.fields import Record, as_record, as_records, as_text, seconds, tokens_of
from ...formats.streams.translator import Translator

_DELTAS: dict[str, Channel] = {"thinking": "thinking", "text": "text", "toolcall": "tool_args"}


class PiStream(Translator):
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
        if self._may_be_over:
            self._settle()
        return super().finish()

    def _translate(self, record: Record) -> None:
        match record.get("type"):
            case "session":
                self.conversation = as_text(record.get("id")) or None
            case "agent_start" | "agent_end" as kind:
                self._may_be_over = kind == "agent_end"
            case "agent_settled":
                self._settle(aborted=bool(record.get("aborted")))
            case "turn_start":
                self._agent.end_turn()
            case "message_update":
                event = as_record(record.get("assistantMessageEvent"))
                if channel := _DELTAS.get(as_text(event.get("type")).removesuffix("_delta")):
                    self._streamed.add(channel)
                    self._agent.say(channel, as_text(event.get("delta")))
            case "message_end":
                self._message(as_record(record.get("message")))
            case "compaction_end" | "auto_compaction_end" if record.get("result"):
                self._agent.compacted()

    def _message(self, message: Record) -> None:
        match message.get("role"):
            case "user":
                self._agent.prompt(text_of(message.get("content")) or None, steers=True)
            case "custom" if (text := text_of(message.get("content"))).startswith(MARKER):
                self._agent.injected(text)
            case "assistant":
                self._assistant(message)
            case "toolResult":
                call_id, took = as_text(message.get("toolCallId")), seconds(message.get("durationMs"), 1000)
                self._agent.result(call_id, message.get("content"), error_flag(message), None, took)

    def _assistant(self, message: Record) -> None:
        self.tokens = self.tokens.plus(tokens_of(message.get("usage")))
        self._stop_reason = as_text(message.get("stopReason"))
        self._error = as_text(message.get("errorMessage"))
        # The calls of a response that broke off are never run.
        runs_calls = self._stop_reason not in ("error", "aborted")
        blocks = [
            it for it in as_records(message.get("content")) if runs_calls or it.get("type") != "toolCall"
        ]
        add_streamed_response(self._agent, blocks, self._streamed)
        self._streamed = set()
        self._agent.end_response()

    def _settle(self, *, aborted: bool = False) -> None:
        reason, self._stop_reason, self._may_be_over = self._stop_reason, "", False
        error = (self._error or "failed") if reason == "error" else None
        self._agent.end_run(error, interrupted=aborted or reason == "aborted")


TRANSLATOR = PiStream
