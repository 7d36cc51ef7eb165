"""`gemini --output-format stream-json`. It has no thinking, and shows few results."""

from collections import deque

from ...formats.content import digest_of
from ...formats.fields import Record, Tokens, as_record, as_text, count
from ...formats.streams.translator import Translator
from .output import SHELL, unwrapped

# The stream shows an exit code only in place of an empty output.
_FAILED_SILENTLY = "Command exited with code: "


class GeminiStream(Translator):
    format = "gemini"
    token_caveat = "Gemini CLI reports tokens only when it ends, so --max-tokens can only prevent a restart."

    def __init__(self) -> None:
        super().__init__()
        self._recent_calls: deque[str] = deque(maxlen=3)
        self._possible_changes = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        return (kind == "init" and "session_id" in record) or (kind == "tool_use" and "tool_id" in record)

    def _translate(self, record: Record) -> None:
        agent = self._agent
        match record.get("type"):
            case "init":
                self.conversation = as_text(record.get("session_id")) or None
            case "message" if record.get("role") == "user":
                agent.prompt(as_text(record.get("content")) or None, steers=True)
            case "message":
                agent.say("text", as_text(record.get("content")))
            case "tool_use":
                name = as_text(record.get("tool_name"))
                agent.announce(as_text(record.get("tool_id")), name, record.get("parameters"))
            case "tool_result":
                self._tool_result(record)
            case "result":
                self._result(record)

    def _tool_result(self, record: Record) -> None:
        call_id, output = as_text(record.get("tool_id")), unwrapped(as_text(record.get("output")))
        if record.get("status") == "error":
            self._agent.result(
                call_id, as_text(as_record(record.get("error")).get("message")) or output, True
            )
        elif calls := self._agent.open_calls.get(call_id):
            name, call = calls[0].name, digest_of(calls[0].name, calls[0].args)
            self._possible_changes += name == SHELL or call not in self._recent_calls
            self._recent_calls.append(call)
            # What a read or a search found is not shown. It counts as new, unless the same call was just
            # made and nothing since could have changed its answer.
            unseen = None if name == SHELL else digest_of(call, self._possible_changes)
            error = (output.startswith(_FAILED_SILENTLY) or None) if name == SHELL else False
            self._agent.result(call_id, output, error, unseen)

    def _result(self, record: Record) -> None:
        stats = as_record(record.get("stats"))
        read, written = count(stats.get("input_tokens")), count(stats.get("output_tokens"))
        # Thinking is only in the total.
        self.late_tokens = self.late_tokens.plus(
            Tokens(read, max(written, count(stats.get("total_tokens")) - read))
        )
        error = as_record(record.get("error"))
        message = (as_text(error.get("message")) or "failed") if record.get("status") == "error" else None
        # The host's own limits and refusals are named FatalTurnLimitedError and the like.
        self._agent.end_run(message, interrupted=as_text(error.get("type")).startswith("Fatal"))


TRANSLATOR = GeminiStream
