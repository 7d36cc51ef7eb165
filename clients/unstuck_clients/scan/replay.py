"""Feeds one run to the core, as its host would have."""

from dataclasses import dataclass, field
from typing import cast

from unstuck.config import Config
from unstuck.session import Session
from unstuck_protocol import Action, Detected, Detection, Report, ToolResult

from ..transcripts.run import SESSION, Run


@dataclass(frozen=True, slots=True)
class Finding:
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
    findings: list[Finding] = field(default_factory=list)
    # For each step with a tool result that the guard judged: did it bring anything new?
    news: dict[int, bool] = field(default_factory=dict)


def replay(run: Run, config: Config | None = None) -> Replay:
    session = Session(SESSION, config)
    watchers = session.guard.watchers
    result = Replay()
    # The run's step for each of the core's, which skips system messages and splits parallel results.
    owners: list[int] = []
    for index, step in enumerate(run.steps):
        for report in step.reports:
            watching = session.guard.state == "watching"
            events = session.handle(cast(Report, report), 0.0)
            owners += [index] * (watchers.step + watchers.intake.under_way - len(owners))
            if watching and isinstance(report, ToolResult):
                result.news[index] = result.news.get(index, False) or watchers.progressed
            for event in events:
                if isinstance(event, Detected):
                    began = event.detection.onset.step
                    onset = owners[began] if began < len(owners) else index
                    result.findings.append(Finding(event.detection, event.action, index, onset))
    return result
