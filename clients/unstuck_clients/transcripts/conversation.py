"""Builds the reports of a live host from a finished conversation, message by message."""

import json
from collections import deque
from dataclasses import dataclass
from typing import Any

from unstuck_protocol import (
    ContextCompacted,
    Prompt,
    RunEnd,
    StreamDelta,
    StreamEnd,
    ToolResult,
    TurnEnd,
)
from unstuck_protocol.reports import Channel, Origin, Params

from .run import SESSION, Step


@dataclass(slots=True)
class Call:
    id: str
    name: str
    args: Any
    # The arguments as the model wrote them, where the file keeps that.
    written: str | None = None


class Conversation:
    """Call `step` for each message, then whatever that message means."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._waiting: dict[str, deque[Call]] = {}
        # The ends of a turn and of a run belong to the last step that the agent took.
        self._latest = Step()
        self._in_turn = False
        self._outcome: str | None = None
        self._acted = False
        self._mid_task = False

    def step(self) -> "Conversation":
        self._steps.append(Step())
        return self

    def prompt(self, text: str, origin: Origin | None = None, *, steers: bool = False) -> None:
        """With `steers`, a prompt that comes between two tool turns joins the run under way."""
        if steers and self._mid_task:
            self._end_turn()
        else:
            self.end_run()
        self._steps[-1].reports.append(Prompt(SESSION, text, origin))

    def respond(self, thinking: str, text: str, calls: list[Call], tokens: int | None = None) -> None:
        self._end_turn()
        written = "".join(call.written or json.dumps(call.args, ensure_ascii=False) for call in calls)
        channels: dict[Channel, str] = {"thinking": thinking, "text": text, "tool_args": written}
        self._report(*(StreamDelta(SESSION, name, said) for name, said in channels.items() if said))
        self._report(StreamEnd(SESSION))
        self._latest.tokens = tokens
        for call in calls:
            if not call.id or call.id in self._waiting:
                # Calls with no id, or the same one, are answered in order, and only within their turn.
                self._waiting.pop(call.id, None)
        for call in calls:
            self._waiting.setdefault(call.id, deque()).append(call)
        self._in_turn, self._outcome, self._mid_task = True, text, bool(calls)
        self._acted |= bool(calls)

    def awaits(self, call_id: str) -> bool:
        return bool(self._waiting.get(call_id))

    def result(self, call_id: str, text: str, error: bool | None = None) -> None:
        """A result whose call is not in the file is no evidence: all such calls would look alike."""
        if not call_id and call_id not in self._waiting:
            call_id = next(iter(self._waiting), "")
        if calls := self._waiting.get(call_id):
            call = calls.popleft()
            if not calls:
                del self._waiting[call_id]
            self._report(ToolResult(SESSION, call.name, call.args, text, error))

    def compacted(self) -> None:
        self._end_turn()
        self._steps[-1].reports.append(ContextCompacted(SESSION))

    def end_run(self, *, error: str | None = None, interrupted: bool = False) -> None:
        self._end_turn()
        if self._outcome is not None:
            self._latest.reports.append(
                RunEnd(
                    SESSION,
                    self._outcome,
                    error,
                    actions=None if self._acted else [],
                    interrupted=interrupted or None,
                )
            )
        self._outcome, self._acted, self._mid_task = None, False, False

    def finish(self) -> list[Step]:
        self.end_run()
        return self._steps

    def _end_turn(self) -> None:
        if self._in_turn:
            self._latest.reports.append(TurnEnd(SESSION))
        self._in_turn = False

    def _report(self, *reports: Params) -> None:
        self._latest = self._steps[-1]
        self._latest.reports += reports
