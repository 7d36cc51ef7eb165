"""`gemini --output-format stream-json`. It has no thinking, and shows few results."""

from collections import deque
from collections.abc import Iterator

from unstuck_protocol import Report

from ...formats.streams.agent import HostStream
from ...formats.streams.content import stand_in
from ...formats.streams.translator import Record, as_record, as_text, total

_SHELL = "run_shell_command"


class GeminiStream(HostStream):
    format = "gemini"

    def __init__(self) -> None:
        super().__init__()
        self._recent_calls: deque[str] = deque(maxlen=3)
        self._possible_changes = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        return (kind == "init" and "session_id" in record) or (kind == "tool_use" and "tool_id" in record)

    def _translate(self, record: Record) -> Iterator[Report]:
        agent = self._agent
        match record.get("type"):
            case "init":
                self.conversation = as_text(record.get("session_id")) or None
            case "message" if record.get("role") == "user":
                yield from agent.prompt(as_text(record.get("content")))
            case "message":
                yield from agent.say("text", as_text(record.get("content")))
            case "tool_use":
                name = as_text(record.get("tool_name"))
                agent.call(as_text(record.get("tool_id")), name, record.get("parameters"))
            case "tool_result":
                yield from self._tool_result(record)
            case "result":
                yield from self._result(record)

    def _tool_result(self, record: Record) -> Iterator[Report]:
        call_id, output = as_text(record.get("tool_id")), as_text(record.get("output"))
        name, args = self._agent.open_calls.get(call_id, ("", None))
        if record.get("status") == "error":
            message = as_text(as_record(record.get("error")).get("message"))
            return self._agent.result(call_id, message or output, True)
        call = stand_in(name, args)
        self._possible_changes += name == _SHELL or call not in self._recent_calls
        self._recent_calls.append(call)
        if name != _SHELL:
            # What a read or a search found is not shown. It counts as new, unless the same call was just
            # made and nothing since could have changed its answer.
            output = f"{stand_in(call, self._possible_changes)}\n{output}"
        return self._agent.result(call_id, output, False)

    def _result(self, record: Record) -> Iterator[Report]:
        self.input_tokens += total(record.get("stats"), "input_tokens")
        self.output_tokens += total(record.get("stats"), "output_tokens")
        if record.get("status") != "error":
            return self._agent.end_run()
        error = as_record(record.get("error"))
        # The host's own limits and refusals are named FatalTurnLimitedError and the like.
        by_host = as_text(error.get("type")).startswith("Fatal")
        return self._agent.end_run(as_text(error.get("message")) or "failed", interrupted=by_host)
