"""What the page shows of a flagged run: which steps were new, which repeated, and the repeating itself."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from unstuck.config import Config
from unstuck_protocol import ContextCompacted, Prompt, RunEnd, StreamDelta, StreamEnd, ToolResult

from ..transcripts.run import Run, Step
from .amounts import Meter, channel_text
from .replay import Finding, Replay, replay
from .wording import CHANNELS, clipped

MAX_FINDINGS = 20
_STEPS_BEFORE, _STEPS_AFTER, _SHORTEST_GAP = 40, 60, 12
_DETAIL_CHARS, _EXCERPT_CHARS, _EXCERPT_ROWS = 240, 600, 6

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
class Row:
    """One thing that was repeated, and what came of it."""

    title: str
    text: str
    result: str
    times: int


@dataclass(frozen=True, slots=True)
class Passage:
    """A loop inside one response: the text before it, its beginning, and the length of the whole."""

    lead_in: str
    text: str
    length: int


@dataclass(frozen=True, slots=True)
class Exhibit:
    finding: Finding
    passage: Passage | None = None
    rows: list[Row] = field(default_factory=list)
    other_rows: int = 0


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
        return Cell(index, states[index], *_describe(run.steps[index]), index in after_cut)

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
    return Timeline(cells, [_exhibit(run, finding) for finding in findings])


def _states(run: Run, findings: list[Finding], config: Config) -> list[State]:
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
            reply = hash(_describe(step, limit=None))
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


def _mark_replies(run: Run, states: list[State], finding: Finding) -> None:
    """A rule over whole runs may find the same reply in other words."""
    ends = [
        index
        for index in range(finding.onset, finding.step + 1)
        if any(isinstance(report, RunEnd) for report in run.steps[index].reports)
    ]
    if ends[-1:] == [finding.step]:
        for index in ends[1:]:
            states[index] = "repeated" if states[index] == "new" else states[index]


def _describe(step: Step, limit: int | None = _DETAIL_CHARS) -> tuple[str, str]:
    def short(text: str) -> str:
        return clipped(text.strip(), limit) if limit else text

    results = [report for report in step.reports if isinstance(report, ToolResult)]
    if results:
        names = ", ".join(dict.fromkeys(result.name for result in results))
        lines = [f"{short(_arguments(call))}\n→ {short(call.result or '')}" for call in results[:2]]
        return f"Result of {clipped(names, 80)}", "\n".join(lines)
    said = [(name, channel_text(step, channel)) for channel, name in CHANNELS.items()]
    if any(text for _, text in said):
        return "Response", "\n".join(f"{name}: {short(text)}" for name, text in said if text)
    for report in step.reports:
        match report:
            case Prompt():
                return "Prompt", short(report.text)
            case ContextCompacted():
                return "Compaction", ""
            case RunEnd():
                return "End of a run", short(report.error or report.outcome or "")
    return "Response" if step.reports else "Other message", ""


def _arguments(call: ToolResult) -> str:
    match call.args:
        case str(text):
            return text
        case dict(args) if len(args) == 1 and isinstance(text := next(iter(args.values())), str):
            return text
    return json.dumps(call.args, ensure_ascii=False)


def _exhibit(run: Run, finding: Finding) -> Exhibit:
    detection = finding.detection
    if detection.chars:
        text, at = channel_text(run.steps[finding.step], detection.onset.channel), detection.onset.offset
        lead_in = text[:at] if at <= 120 else f"…{text[at - 120 : at]}"
        return Exhibit(
            finding, Passage(lead_in, clipped(text[at : at + 2 * _EXCERPT_CHARS], _EXCERPT_CHARS), len(text))
        )
    reports = [report for step in run.steps[finding.onset : finding.step + 1] for report in step.reports]
    calls = [
        (call.name, _arguments(call), call.result or "") for call in reports if isinstance(call, ToolResult)
    ]
    endings = [
        ("Error" if end.error else "Reply", end.error or end.outcome or "(nothing)", "")
        for end in reports
        if isinstance(end, RunEnd)
    ]
    repeated = endings + calls if len(endings) > 1 else calls or endings
    times = Counter((title, text) for title, text, _ in repeated)
    latest = {(title, text): result for title, text, result in repeated}
    commonest = dict(times.most_common(_EXCERPT_ROWS))
    rows = [
        Row(
            clipped(title, 80),
            clipped(text.strip(), _DETAIL_CHARS),
            clipped(result.strip(), _DETAIL_CHARS),
            commonest[title, text],
        )
        for (title, text), result in latest.items()
        if (title, text) in commonest
    ]
    return Exhibit(finding, rows=rows, other_rows=len(times) - len(rows))
