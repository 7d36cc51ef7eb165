"""Feeds the reports of one command, over all its launches, to the main agent's session and its subagents'."""

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from unstuck.for_clients import Config, Input, Session, SubagentLooped
from unstuck_protocol import SessionControl, ToolResult
from unstuck_protocol.events import Allowed, Corrected, Detected, Event, Reorient, Stopped
from unstuck_protocol.reports import CorrectionLost, Prompt, Report, RunEnd, SessionClose, StreamDelta

from ...formats.streams.output import OutputReader
from ...formats.streams.translator import MAIN
from ...hosts.command_line import streaming_host
from ...journal import RecordedSession, Whereabouts
from ..recent import Recent
from .pending_cut import PendingCut
from .plan import Plan

MAX_SUBAGENTS = 64


class Watch:
    def __init__(
        self, plan: Plan, config: Config, tell: Callable[[Event], None], live_since: float | None
    ) -> None:
        self._plan = plan
        self._tell = tell
        # A subagent cannot be spoken to, so the main agent answers for its loops.
        self._subagent_config = config.under(Config({"watch_only": True, "checkpoints": False}))
        self._subagents: Recent[str, Session] = Recent(MAX_SUBAGENTS)
        self._responding: set[str] = set()
        # For streams that do not show it. The rules allow the repeating that it asks for.
        self._typed_prompt = Prompt(MAIN, plan.prompt or " ".join(plan.argv[1:]), continuation=False)
        self._first_launch = True
        self.session = RecordedSession(MAIN, config)
        self.session.whereabouts = Whereabouts(streaming_host(plan.argv))
        with suppress(OSError):
            self.session.whereabouts.folder = str(Path.cwd())
        self.reader = OutputReader(live_since)
        self.steps = 0
        self.cut: PendingCut | None = None
        self.could_not_correct = False
        # The end of a run that was not yet told to the session, since only the last may be retried.
        self._held_end: RunEnd | None = None
        self.last_end: RunEnd | None = None
        self.heard_model = False
        self._message: str | None = None
        self._opened = self._answered = False

    @property
    def can_resume(self) -> bool:
        return self._plan.resume(self.reader.translator, "") is not None

    @property
    def tokens(self) -> int:
        stream = self.reader.translator
        return sum(stream.tokens.plus(stream.late_tokens)) if stream else 0

    @property
    def polls(self) -> bool:
        return bool(self.reader.translator and self.reader.translator.polls)

    @property
    def cut_at(self) -> float:
        if self.cut is None:
            return math.inf
        return self.cut.cut_at(call_under_way=self._in_turn(self.cut.session))

    def launched(self, message: str | None) -> None:
        """`message` is what this launch says to the model in unstuck's name."""
        self._message = message
        self.cut = self._held_end = self.last_end = None
        self._opened = self._answered = self.heard_model = False
        self._subagents.clear()
        self._responding.clear()

    def read(self, data: bytes, now: float) -> None:
        for report in self.reader.feed(data, now):
            self._take(report, now)

    def poll(self, now: float) -> None:
        for report in self.reader.translator.poll() if self.reader.translator else ():
            self._take(report, now)

    def exited(self, now: float) -> None:
        for report in self.reader.finish():
            self._take(report, now)
        self._open(None, now)

    def handle(self, message: Input, now: float) -> list[Event]:
        return self._hear(self.session.handle(message, now), self.reader.main, now)

    def patterns_to_allow(self, now: float) -> list[str]:
        """The `may_repeat` that would have spared a stopped run. Ask last, since it lifts the stop."""
        view = self.session.view
        if view.state != "stopped" or not view.settings.labels:
            return []
        self.session.rehearsing = True
        events = self.session.handle(SessionControl(MAIN, "allow"), now)
        added = [event.pattern for event in events if isinstance(event, Allowed) and event.pattern]
        return [*view.settings.may_repeat, *added] if added else []

    def _take(self, report: Report, now: float) -> None:
        is_main = report.session == self.reader.main
        self._count(report)
        if stream := self.reader.translator:
            where = self.session.whereabouts
            where.host, where.session = stream.format, stream.conversation or self._plan.conversation
        if is_main and self._open(report, now):
            return
        if self.cut:
            self.cut.follow(report)
        elif not is_main:
            self._take_from_subagent(report, now)
        elif not isinstance(report, SessionClose):
            self._take_from_main(report, now)
        if is_main:
            self._follow_run(report)

    def _open(self, first: Report | None, now: float) -> bool:
        """Reports what the launch was prompted with. Returns whether that took the place of `first`."""
        if self._opened:
            return False
        self._opened = True
        if self._first_launch:
            self._first_launch = False
            shown = first if isinstance(first, Prompt) and first.text else None
            self.handle(shown or self._typed_prompt, now)
        if self._message:
            self.handle(Prompt(MAIN, self._message, origin="host"), now)
        return isinstance(first, Prompt)

    def _count(self, report: Report) -> None:
        if isinstance(report, StreamDelta):
            self.steps += report.session not in self._responding
            self._responding.add(report.session)
        else:
            self.steps += isinstance(report, Prompt | ToolResult)
            self._responding.discard(report.session)

    def _follow_run(self, report: Report) -> None:
        if isinstance(report, RunEnd):
            self.last_end = report
            if self.cut:
                self.cut.run_ended(report, answered=self._answered)
        elif isinstance(report, Prompt | StreamDelta | ToolResult):
            self.last_end = None
            self.heard_model |= not isinstance(report, Prompt)
            self._answered = isinstance(report, StreamDelta) and report.channel == "text"

    def _take_from_main(self, report: Report, now: float) -> None:
        earlier, self._held_end = self._held_end, None
        in_rounds = self.session.view.in_rounds
        # A round lasts until the command exits, however many runs it holds.
        if earlier and not in_rounds:
            self.handle(earlier, now)
        if self.cut:
            self.cut.follow(report)
        elif isinstance(report, Prompt) and not report.text and report.continuation is False:
            self.handle(self._typed_prompt, now)
        elif not isinstance(report, RunEnd):
            self.handle(report, now)
        elif in_rounds or (report.failed and (self.can_resume or self._plan.restart)):
            self._held_end = report
        else:
            self.handle(report, now)
            self._answered |= self.cut is not None

    def _take_from_subagent(self, report: Report, now: float) -> None:
        name = report.session
        session = self._subagents.pop(name, None)
        if isinstance(report, SessionClose):
            return
        session = self._subagents[name] = session or Session(name, self._subagent_config)
        for event in session.handle(report, now):
            if not isinstance(event, Detected) or self.cut:
                continue
            if event.detection.evidence == "strong":
                self._hear(self.session.handle(SubagentLooped(event.detection), now), name, now)
            else:
                self._tell(event)

    def _hear(self, events: list[Event], session: str, now: float) -> list[Event]:
        """A verdict is told once it is carried out. Returns the events that were told now."""
        told: list[Event] = []
        detected = None
        lost = any(isinstance(event, Corrected) for event in events) and not self.can_resume
        if lost:
            self.could_not_correct = True
            events = [event for event in events if not isinstance(event, Detected | Corrected)]
            events += self.session.handle(CorrectionLost(MAIN, unreachable=True), now)
        for event in events:
            if isinstance(event, Detected) and event.action in ("correct", "stop"):
                detected = event
            elif isinstance(event, Corrected | Stopped | Reorient):
                if not self.cut and (detected or self.can_resume):
                    final = isinstance(event, Stopped) and (not lost or bool(self._plan.every_s))
                    lenient = not (final or (detected and detected.detection.in_response))
                    self.cut = PendingCut(detected, event, session, now, lenient, self._in_turn(session))
            else:
                told.append(event)
                self._tell(event)
        return told

    def _in_turn(self, session: str) -> bool:
        stream = self.reader.translator
        return bool(stream and stream.awaits_results(session))
