"""What the page shows of a flagged run: which steps were new, and which repeated."""

from dataclasses import dataclass
from typing import Literal

from unstuck.for_clients import Config
from unstuck_protocol import Prompt, RunEnd, StreamDelta, StreamEnd, ToolResult

from ...formats.transcripts.run import Run
from .amounts import Meter
from .excerpts import Exhibit, describe, exhibit
from .replay import PlacedDetection, Replay, replay

MAX_FINDINGS = 20
_STEPS_BEFORE, _STEPS_AFTER, _SHORTEST_GAP = 40, 60, 12

State = Literal["prompt", "new", "repeated", "other"]


@dataclass(frozen=True, slots=True)
class Cell:
    step: int
    state: State
    title: str
    detail: str
    after_cut: bool


@dataclass(frozen=True, slots=True)
class Gap:
    """Steps too far from any finding to be drawn."""

    steps: int
    repeated: int


@dataclass(frozen=True, slots=True)
class Timeline:
    cells: list[Cell | Gap]
    exhibits: list[Exhibit]


def draw(run: Run, played: Replay, meter: Meter, config: Config) -> Timeline:
    findings = [finding for finding in played.findings if finding.action != "ignore"]
    states = _states(run, findings, config)
    findings = findings[:MAX_FINDINGS]
    near: set[int] = set()
    after_cut: set[int] = set()
    for finding in findings:
        for step in (finding.onset, finding.step):
            near.update(range(step - _STEPS_BEFORE, step + _STEPS_AFTER + 1))
        if finding.cuts_in:
            after_cut.update(range(finding.step + 1, meter.end_of_task(finding.step)))

    def cell(index: int) -> Cell:
        return Cell(index, states[index], *describe(run.steps[index]), index in after_cut)

    cells: list[Cell | Gap] = []
    far: list[int] = []
    for index in range(len(run.steps) + 1):
        if index < len(run.steps) and index not in near:
            far.append(index)
            continue
        if len(far) >= _SHORTEST_GAP:
            cells.append(Gap(len(far), sum(states[step] == "repeated" for step in far)))
        else:
            cells += map(cell, far)
        far = []
        if index < len(run.steps):
            cells.append(cell(index))
    return Timeline(cells, [exhibit(run, finding) for finding in findings])


def _states(run: Run, findings: list[PlacedDetection], config: Config) -> list[State]:
    # A stopped guard looks no further, so one that never acts is asked what was new.
    watched = replay(run, config.under(Config({"policy": ("ignore",), "weak_policy": "ignore"})))
    states: list[State] = []
    replies: set[int] = set()
    instructions = set(watched.instructions)
    for index, step in enumerate(run.steps):
        kinds = set(map(type, step.reports))
        if index in instructions:
            replies.clear()
        if index in watched.news:
            states.append("new" if watched.news[index] else "repeated")
        elif Prompt in kinds:
            states.append("prompt")
        elif kinds & {StreamDelta, StreamEnd, RunEnd} and ToolResult not in kinds:
            reply = hash(describe(step, limit=None))
            states.append("repeated" if reply in replies else "new")
            replies.add(reply)
        else:
            states.append("other")
    _judge_responses(states, watched.news)
    for finding in [*findings, *watched.findings]:
        if finding.detection.chars:
            states[finding.step] = "repeated"
        else:
            _mark_replies(run, states, finding)
    return states


def _judge_responses(states: list[State], news: dict[int, bool]) -> None:
    """A response that calls tools is as new as their results."""
    brought_news: bool | None = None
    for index in reversed(range(len(states))):
        if index in news:
            brought_news = brought_news or news[index]
        else:
            if brought_news is not None and states[index] in ("new", "repeated"):
                states[index] = "new" if brought_news else "repeated"
            brought_news = None


def _mark_replies(run: Run, states: list[State], finding: PlacedDetection) -> None:
    """A rule over whole runs may find the same reply in other words."""
    ends = [
        index
        for index in range(finding.onset, finding.step + 1)
        if any(isinstance(report, RunEnd) for report in run.steps[index].reports)
    ]
    if ends[-1:] == [finding.step]:
        for index in ends[1:]:
            states[index] = "repeated" if states[index] == "new" else states[index]
