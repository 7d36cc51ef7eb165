"""`opencode run --format json` as it runs. It has whole parts only, and none of a subagent's."""

from unstuck_protocol import Report

from ...formats.fields import Record, Tokens, as_record, as_text, count, tokens_of
from ...formats.streams.translator import Translator
from .saved import add_calls, recognises


class LiveOpencodeStream(Translator):
    format = "opencode"
    recognises = staticmethod(recognises)

    def __init__(self, _since: float) -> None:
        super().__init__()
        # Each call comes as it ends, so only the step's end shows which were decided together.
        self._calls: list[Record] = []

    def finish(self) -> list[Report]:
        self._add_calls()
        return super().finish()

    def _translate(self, record: Record) -> None:
        agent, part = self._agent, as_record(record.get("part"))
        self.conversation = as_text(record.get("sessionID")) or self.conversation
        match record.get("type"):
            case "step_start":
                self._add_calls()
                agent.begin_response()
            case "text" | "reasoning" as kind:
                agent.say("text" if kind == "text" else "thinking", as_text(part.get("text")))
            case "tool_use":
                self._calls.append(part)
            case "step_finish":
                self._end_step(part)
            case "error":
                self._add_calls()
                self._fail(as_record(record.get("error")))

    def _end_step(self, part: Record) -> None:
        thought = Tokens(written=count(as_record(part.get("tokens")).get("reasoning")))
        self.tokens = self.tokens.plus(thought.plus(tokens_of(part.get("tokens"))))
        if self._calls or part.get("reason") == "tool-calls":
            self._add_calls()
        else:
            self._agent.end_run()

    def _add_calls(self) -> None:
        calls, self._calls = self._calls, []
        add_calls(self._agent, calls)

    def _fail(self, error: Record) -> None:
        data = as_record(error.get("data"))
        headers = as_record(data.get("responseHeaders"))
        waits = [f"{name}: {headers[name]}" for name in ("retry-after-ms", "retry-after") if name in headers]
        aborted = error.get("name") == "MessageAbortedError"
        status = count(data.get("statusCode")) or None
        self._agent.end_run("\n".join([error_words(error), *waits]), status, interrupted=aborted)


def error_words(error: Record) -> str:
    return as_text(as_record(error.get("data")).get("message") or error.get("name")) or "failed"


TRANSLATOR = LiveOpencodeStream
