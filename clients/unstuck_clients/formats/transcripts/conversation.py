"""Builds the reports of a live host from a finished conversation, message by message."""

import json
from collections import deque
from dataclasses import dataclass
from typing import Any

from unstuck_protocol import ContextCompacted, Prompt, RunEnd, StreamDelta, StreamEnd, ToolResult, TurnEnd
from unstuck_protocol.reports import Channel, Origin, Params

from .run import SESSION, Step, Tokens


@dataclass(slots=True)
class Call:
    id: str
    name: str
    args: Any
    # The arguments as the model wrote them, where the file keeps that.
    written: str | None = None


class Conversation:
    """Each prompt, response, result and compaction is a step, unless `begin_step` sets the steps."""

    def __init__(self) -> None:
        self.orphans = 0
        self._steps: list[Step] = []
        self._own_steps = False
        self._waiting: dict[str, deque[Call]] = {}
        self._ids_of_turn: deque[str] = deque()
        # The end of a response, a turn or a run belongs to the last step that the agent took.
        self._latest = Step()
        self._response = Step()
        self._responding = self._in_turn = self._mid_task = False
        self._running = self._answered = self._acted = False
        self._said: list[str] = []
        self._injected: str | None = None
        self._failure: tuple[str, int | None] | None = None

    def begin_step(self) -> None:
        """All that follows belongs to one new step: a message list keeps its own numbering."""
        self._own_steps = True
        self._steps.append(Step())

    def prompt(self, text: str, origin: Origin | None = None, *, steers: bool = False) -> None:
        """With `steers`, a prompt that comes between two tool turns joins the run under way."""
        if steers and self._mid_task and not self._failure:
            self._end_turn()
        else:
            self.end_run()
        self._report(Prompt(SESSION, text, origin))
        self._running, self._injected = True, None

    def injected(self, text: str) -> None:
        """What the host added to the context. It is a prompt only if it alone sets the agent going."""
        if not self._running or (self._answered and not self._mid_task):
            self._end_turn()
            self._injected = text

    def begin_response(self) -> None:
        if self._injected is not None:
            self.prompt(self._injected, "host")
        self._end_turn()
        self._report()
        self._response = self._latest
        # Calls with no id are answered in order, and only within their turn.
        self._waiting.pop("", None)
        self._ids_of_turn.clear()
        self._said, self._failure, self._mid_task = [], None, False
        self._responding = self._in_turn = self._running = self._answered = True

    def say(self, channel: Channel, text: str) -> None:
        """Adds to the response under way, or begins one."""
        if not self._responding:
            self.begin_response()
        self._latest = self._steps[-1]
        if text:
            self._latest.reports.append(StreamDelta(SESSION, channel, text))
        if channel == "text":
            self._said.append(text)

    def call(self, call: Call) -> None:
        written = json.dumps(call.args, ensure_ascii=False) if call.written is None else call.written
        self.say("tool_args", written)
        if not self._mid_task:
            # Some providers use the same id in every turn.
            self._waiting.pop(call.id, None)
        self._waiting.setdefault(call.id, deque()).append(call)
        self._ids_of_turn.append(call.id)
        self._mid_task = self._acted = True

    def spent(self, tokens: Tokens | None) -> None:
        """What the last response cost."""
        self._response.tokens = tokens or self._response.tokens

    def result(self, call_id: str, text: str, error: bool | None = None) -> None:
        """A result whose call is not in the file is no evidence: all such calls would look alike."""
        if call_id not in self._waiting:
            # Where either side lacks an id, order decides.
            call_id = "" if call_id else self._next_unanswered()
        if calls := self._waiting.get(call_id):
            call = calls.popleft()
            if not calls:
                del self._waiting[call_id]
            self._end_response()
            self._report(ToolResult(SESSION, call.name, call.args, text, error))
        else:
            self.orphans += 1

    def compacted(self) -> None:
        self._end_turn()
        # Hosts write both a boundary and a summary.
        if ContextCompacted(SESSION) not in self._latest.reports[:1]:
            self._report(ContextCompacted(SESSION))

    def failed(self, error: str, status: int | None = None) -> None:
        """The run ends with this error, unless the host retries and a response follows."""
        self._end_turn()
        self._failure = error or "error", status

    def end_run(self, *, interrupted: bool = False) -> None:
        self._end_turn()
        if self._running and (self._answered or self._failure or interrupted):
            error, status = self._failure or (None, None)
            outcome = "".join(self._said) if self._answered else None
            actions: list[Any] | None = None if self._acted else []
            self._latest.reports.append(RunEnd(SESSION, outcome, error, status, actions, interrupted or None))
        self._running = self._answered = self._acted = self._mid_task = False
        self._failure = None

    def finish(self) -> list[Step]:
        self.end_run()
        return self._steps

    def _next_unanswered(self) -> str:
        while self._ids_of_turn and self._ids_of_turn[0] not in self._waiting:
            self._ids_of_turn.popleft()
        return self._ids_of_turn[0] if self._ids_of_turn else ""

    def _end_response(self) -> None:
        if self._responding:
            self._latest.reports.append(StreamEnd(SESSION))
        self._responding = False

    def _end_turn(self) -> None:
        self._end_response()
        if self._in_turn:
            self._latest.reports.append(TurnEnd(SESSION))
        self._in_turn = False

    def _report(self, *reports: Params) -> None:
        if not self._own_steps:
            self._steps.append(Step())
        self._latest = self._steps[-1]
        self._latest.reports += reports
