"""One session between the editor and the agent: the way from a verdict to a cancel, a prompt or a stop.

Invariants:
- Each prompt of the editor gets exactly one answer.
- A correction is sent only after the agent has answered, and under the id that this answer set free. So it
  cannot collide with another id, and its answer reaches the editor even if we have stood down by then.
- Nothing is sent to the model after a stop, or after the editor has cancelled the turn.
- Only live work is evidence: not history, and not what follows a cancel.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from unstuck import InvalidInput
from unstuck.for_clients import MARKER, Config, Input, save_allowed
from unstuck_protocol.envelope import Id, RpcError, RpcReply
from unstuck_protocol.events import Corrected, Detected, Event, Notice, Replied, Stopped
from unstuck_protocol.reports import CorrectionLost, Prompt
from unstuck_protocol.requests import SessionCommand

from ...formats.content import text_of
from ...formats.fields import Record, as_record, as_records, as_text
from ...journal import RecordedSession, Whereabouts
from ..event_text import describe_event
from .outbox import Outbox
from .updates import Updates

CANCEL_PATIENCE_S = 10.0
# No stop reason means failure, so a stop is an error. The code is the exit status of `unstuck run`.
STOPPED = 3

_COMMAND = re.compile(
    # Some editors keep every line with a slash to themselves.
    r"\s*(?:/(unstuck(?:\s.*)?)|(unstuck\s+(?:allow(?:\s+--save)?|status|on|off|reset))\s*)",
    re.IGNORECASE | re.DOTALL,
)
_OUR_COMMAND = {
    "name": "unstuck",
    "description": "Show or change the loop guard",
    "input": {"hint": "status, allow, on, off, reset or key=value"},
}
_WAY_ON = "A new instruction or /unstuck reset clears the stop. If the repeating is intended: /unstuck allow"


@dataclass
class Turn:
    """A prompt of the editor that has not been answered."""

    id: Id
    verdict: Corrected | Stopped | None = None
    give_up_at: float = math.inf
    cancelled_by_editor: bool = False


class Conversation:
    def __init__(self, name: str, config: Config, out: Outbox, cwd: str) -> None:
        self._name = name
        self._out = out
        self._session = RecordedSession(name, config)
        self._session.whereabouts = Whereabouts("acp", name, cwd or None)
        self._warnings = config.warnings
        self._agents_commands: list[Record] = []
        self._command_offered = False
        self.updates = Updates(name)
        self.turn: Turn | None = None
        self.replaying = False

    @property
    def cancelling(self) -> bool:
        return self.turn is not None and self.turn.verdict is not None

    def reopen(self, config: Config, cwd: str) -> None:
        self._session.whereabouts.folder = cwd or self._session.whereabouts.folder
        self._session.handle(config, 0.0)
        self._warnings = config.warnings

    def prompt(self, id: Id, blocks: object, now: float) -> bool:
        """Returns whether the prompt goes on to the agent."""
        # An editor may drop what it is told about a session before the first turn.
        for warning in self._warnings:
            self.tell(warning)
        self._warnings = ()
        typed = "".join(as_text(block.get("text")) for block in as_records(blocks))
        if command := _COMMAND.fullmatch(typed):
            self._command(id, f"/{command[1] or command[2]}", now)
            return False
        if self.turn:
            self._drop(self.turn, now)
        self.turn = Turn(id)
        self._report([Prompt(self._name, text_of(blocks), "user")], now)
        if self._session.view.state == "stopped":
            self.tell(f"The session is still stopped, so the next loop ends this turn. {_WAY_ON}")
        return True

    def _command(self, id: Id, line: str, now: float) -> None:
        try:
            self._report([SessionCommand(self._name, line)], now)
        except InvalidInput as refusal:
            self._show(str(refusal))
        self._out.answer_editor(id, {"stopReason": "end_turn"})

    def editor_cancelled(self) -> None:
        if self.turn:
            self.turn.cancelled_by_editor = True

    def update(self, update: Record, now: float) -> None:
        if update.get("sessionUpdate") == "available_commands_update":
            self._agents_commands = as_records(update.get("availableCommands"))
            self._command_offered = False
        elif self.turn and not self.replaying:
            self._watch(self.turn, self.updates.read(update, now), now)

    def _watch(self, turn: Turn, reports: Iterable[Input], now: float) -> None:
        if turn.verdict or turn.cancelled_by_editor:
            return
        turn.verdict = self._report(reports, now)
        if turn.verdict:
            turn.give_up_at = now + CANCEL_PATIENCE_S
            self._out.cancel(self._name)

    def answered(self, turn: Turn, answer: RpcReply, now: float) -> bool:
        """Returns whether the agent's answer goes on to the editor.

        After our cancel any answer will do: agents also meet one with `end_turn`, or with an error.
        """
        if turn.cancelled_by_editor:
            self._drop(turn, now)
            if turn.verdict:
                self._out.answer_editor(turn.id, {"stopReason": "cancelled"})
            return turn.verdict is None
        if turn.verdict or as_record(answer.result).get("stopReason") == "cancelled":
            self._end_cut_run(now, mark_calls_failed=turn.verdict is not None)
        else:
            *last_words, summary = self.updates.end_run(answer.error.message if answer.error else None)
            turn.verdict = self._report(last_words, now)
            turn.verdict = self._report([summary], now) or turn.verdict
        self.turn = None
        if isinstance(turn.verdict, Corrected):
            self._correct(turn.id, turn.verdict.message, now)
        elif turn.verdict:
            self._fail(turn.id, describe_event(turn.verdict), _WAY_ON)
        return turn.verdict is None

    def give_up(self, turn: Turn, now: float) -> None:
        """The agent has not answered our cancel. It may still be at work, so it cannot be prompted."""
        assert turn.verdict
        self._drop(turn, now)
        if turn.cancelled_by_editor:
            self._out.answer_editor(turn.id, {"stopReason": "cancelled"})
            return
        if isinstance(turn.verdict, Corrected):
            self._show_events(
                self._session.record(Stopped(*self._session.view.stamp, turn.verdict.detection, False))
            )
        reason = f"The agent is stuck, and did not answer a cancel. {turn.verdict.detection.summary}"
        self._fail(turn.id, reason, "It may still be working: restart it if so.")

    def _correct(self, id: Id, message: str, now: float) -> None:
        self.turn = Turn(id)
        self.tell(message.removeprefix(MARKER).strip())
        self._report([Prompt(self._name, message, "host")], now)
        self._out.prompt(id, self._name, message)

    def _fail(self, id: Id, reason: str, advice: str) -> None:
        self.tell(f"{reason}\n{advice}")
        self._out.answer_editor(id, RpcError(STOPPED, f"unstuck: {reason}"))

    def _drop(self, turn: Turn, now: float) -> None:
        """The turn is over before its verdict, if it has one, could be carried out."""
        self.turn = None
        self._end_cut_run(now, mark_calls_failed=False)
        if isinstance(turn.verdict, Corrected):
            self._show_events(self._session.withdraw())
            self._report([CorrectionLost(self._name)], now)
        elif turn.verdict and turn.cancelled_by_editor:
            self.tell(f"{describe_event(turn.verdict)}\n{_WAY_ON}")

    def _end_cut_run(self, now: float, *, mark_calls_failed: bool) -> None:
        # An editor marks unfinished calls only after a cancel of its own.
        for call_id in self.updates.open_calls if mark_calls_failed else ():
            self._out.update(self._name, "tool_call_update", toolCallId=call_id, status="failed")
        # The reports before the last could bring a verdict, which there is no turn left to carry out.
        self._report(self.updates.end_run(interrupted=True)[-1:], now)

    def _report(self, reports: Iterable[Input], now: float) -> Corrected | Stopped | None:
        for report in reports:
            # The model must hear of one verdict before its work can earn another.
            if verdict := self._show_events(self._handle(report, now)):
                return verdict
        return None

    def _show_events(self, events: list[Event]) -> Corrected | Stopped | None:
        """A verdict is returned instead, to be shown when it is carried out."""
        verdict = None
        for event in events:
            match event:
                case Detected(action="notify") | Notice():
                    self.tell(describe_event(event))
                case Replied():
                    self._show(event.message)
                case Corrected() | Stopped():
                    verdict = event
        return verdict

    def _handle(self, message: Input, now: float) -> list[Event]:
        events = self._session.handle(message, now)
        return save_allowed(events, Path(self._session.whereabouts.folder or "")) if events else events

    def tell(self, text: str) -> None:
        self._show(f"{MARKER} {text}")

    def _show(self, text: str) -> None:
        # Editors may refuse a command that is not on the list. A healthy session's list is left alone.
        if not self._command_offered:
            self._command_offered = True
            commands = [*self._agents_commands, _OUR_COMMAND]
            self._out.update(self._name, "available_commands_update", availableCommands=commands)
        self._out.show(self._name, text)
