"""Feeds one run to the core, as its host would have."""

from contextlib import suppress
from dataclasses import dataclass, field

from unstuck import InvalidInput
from unstuck.session.commands import run_command
from unstuck.session.session import Session
from unstuck.settings.files import Config
from unstuck_protocol import (
    Action,
    Capabilities,
    Detected,
    Detection,
    Event,
    Prompt,
    Report,
    RoundsStart,
    RoundsStop,
    SessionCommand,
    SessionConfigure,
    SessionControl,
    ToolResult,
)
from unstuck_protocol.reports import Params
from unstuck_protocol.requests import Initialize

from ...formats.transcripts.run import SESSION, Run


@dataclass(frozen=True, slots=True)
class PlacedDetection:
    """`step` and `onset` count the run's own steps; `detection.onset.step` counts the core's."""

    detection: Detection
    action: Action
    step: int
    onset: int

    @property
    def cuts_in(self) -> bool:
        return self.action in ("correct", "stop")


@dataclass(slots=True)
class Replay:
    findings: list[PlacedDetection] = field(default_factory=list)
    # For each step with a tool result that the guard judged: did it bring anything new?
    news: dict[int, bool] = field(default_factory=dict)
    # The steps whose prompt was a new instruction.
    instructions: list[int] = field(default_factory=list)


def replay(run: Run, config: Config | None = None) -> Replay:
    """The recorded agent never got a correction, so it goes on as one that ignores it would."""
    host = _Host(Session(SESSION, config))
    guard = host.session.guard
    result = Replay()
    # The run's step for each of the core's, which skips system messages and splits parallel results.
    owners: list[int] = []
    for index, step in enumerate(run.steps):
        for report in step.reports:
            watching, epoch = guard.state == "watching", guard.epoch
            events = host.send(report)
            watchers = guard.watchers
            owners += [index] * (watchers.step + watchers.intake.under_way - len(owners))
            if watching and isinstance(report, ToolResult):
                result.news[index] = result.news.get(index, False) or watchers.progressed
            if guard.epoch != epoch and isinstance(report, Prompt):
                result.instructions.append(index)
            for event in events:
                if isinstance(event, Detected):
                    began = event.detection.onset.step
                    onset = owners[began] if began < len(owners) else index
                    result.findings.append(PlacedDetection(event.detection, event.action, index, onset))
    return result


class _Host:
    """A recording has no clock: time moves only as far as the next round needs."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._now = 0.0

    def send(self, message: Params) -> list[Event]:
        session = self.session
        if isinstance(message, Prompt) and session.deadline is not None:
            self._now = max(self._now, session.deadline)
            session.tick(self._now)
        if isinstance(message, Report):
            return session.handle(message, self._now)
        # The daemon refused it too, and changed nothing.
        with suppress(InvalidInput):
            self._request(message)
        return []

    def _request(self, message: Params) -> None:
        session = self.session
        match message:
            case Initialize():
                # The host is not here to be asked, so the settings decide in its place.
                can = message.capabilities or Capabilities()
                session.guard.host = Capabilities(retry=can.retry, checkpoint_tool=can.checkpoint_tool)
                session.configure(message.settings or {})
            case SessionConfigure():
                session.configure(message.settings or {})
            case SessionCommand():
                run_command(session, message.text, self._now)
            case SessionControl():
                session.control(message.action, message.source)
            case RoundsStart():
                session.start_rounds(message.text, message.pause_s or 0.0, self._now)
            case RoundsStop():
                session.stop_rounds()
