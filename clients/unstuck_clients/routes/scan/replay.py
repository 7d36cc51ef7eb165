"""Feeds one run to the core, as its host would have."""

from dataclasses import dataclass, field

from msgspec import structs

from unstuck import InvalidInput
from unstuck.for_clients import MARKER, Config, Session, Timeout, diagnose, passes
from unstuck_protocol import Settings
from unstuck_protocol.events import Action, Detected, Detection, Event
from unstuck_protocol.reports import ContextCompacted, Params, Prompt, RunEnd, ToolResult
from unstuck_protocol.requests import Capabilities, Initialize, SessionConfigure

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
    session = Session(SESSION, config)
    view, now = session.view, 0.0
    result = Replay()
    # The run's step for each of the core's, which skips system messages and splits parallel results.
    owners: list[int] = []
    retried = _retried_runs(run, view.settings) if run.host else set()
    got_further = False
    for index, step in enumerate(run.steps):
        if step.restart and got_further:
            # It starts with an empty head, so reading everything again is fair while the work gets on.
            session.handle(ContextCompacted(SESSION), now)
            got_further = False
        for report in step.reports:
            if step.restart and isinstance(report, Prompt):
                report = structs.replace(report, continuation=True)
            if run.host and isinstance(report, RunEnd):
                session.handle(Capabilities(retry=id(report) in retried), now)
            # Time moves only before a prompt: by the recorded gap, and as far as the next round needs.
            if isinstance(report, Prompt) and index and step.time and (last := run.steps[index - 1].time):
                now += max(step.time - last, 0)
            if isinstance(report, Prompt) and session.deadline is not None:
                now = max(now, session.deadline)
                session.handle(Timeout.DEADLINE, now)
            events = _send(session, report, now)
            before, view = view, session.view
            owners += [index] * (view.steps - len(owners))
            if before.state == "watching" and isinstance(report, ToolResult):
                result.news[index] = result.news.get(index, False) or view.progressed
                got_further |= view.progressed
            if view.epoch != before.epoch and isinstance(report, Prompt):
                result.instructions.append(index)
            for event in events:
                if isinstance(event, Detected):
                    began = event.detection.onset.step
                    onset = owners[began] if began < len(owners) else index
                    result.findings.append(PlacedDetection(event.detection, event.action, index, onset))
    return result


def _retried_runs(run: Run, settings: Settings) -> set[int]:
    """The identity of each run's end whose error passes, and after which a program tried again."""
    retried = set()
    failed: RunEnd | None = None
    unanswered = ""
    for report in (report for step in run.steps for report in step.reports):
        if isinstance(report, RunEnd) and report.failed:
            failure = diagnose(report.error or "", report.status, settings, 0.0)
            failed = report if passes(failure, settings) and failure.max_retries is None else None
        elif isinstance(report, Prompt):
            if failed and (report.text in ("", unanswered) or report.text.startswith(MARKER)):
                retried.add(id(failed))
            failed, unanswered = None, unanswered if failed else report.text
    return retried


def _send(session: Session, message: Params, now: float) -> list[Event]:
    if isinstance(message, Initialize):
        # The host is not here to be asked, so the settings decide in its place.
        can = message.capabilities or Capabilities()
        session.handle(Capabilities(retry=can.retry, checkpoint_tool=can.checkpoint_tool), now)
        message = SessionConfigure(SESSION, message.settings)
    try:
        return session.handle(message, now)
    except InvalidInput:  # the daemon refused it too
        return []
