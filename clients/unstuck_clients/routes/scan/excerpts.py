"""What the page quotes: a little of each step, and the repeating itself."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field

from unstuck_protocol import ContextCompacted, Prompt, RunEnd, ToolResult

from ...formats.transcripts.run import Run, Step
from .amounts import channel_text
from .phrases import CHANNELS, clipped
from .replay import PlacedDetection

_DETAIL_CHARS, _EXCERPT_CHARS, _EXCERPT_ROWS = 240, 600, 6
_LEAD_IN_CHARS = 120
_BLANK_LINES = re.compile(r"\n{2,}")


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
    finding: PlacedDetection
    passage: Passage | None = None
    rows: list[Row] = field(default_factory=list)
    other_rows: int = 0


def describe(step: Step, limit: int | None = _DETAIL_CHARS) -> tuple[str, str]:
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


def exhibit(run: Run, finding: PlacedDetection) -> Exhibit:
    detection = finding.detection
    if detection.chars:
        text = channel_text(run.steps[finding.step], detection.onset.channel)
        return Exhibit(finding, _passage(text, detection.onset.offset))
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
            _excerpt(text.strip(), _DETAIL_CHARS, lines=4),
            _excerpt(result.strip(), _DETAIL_CHARS, lines=2),
            commonest[title, text],
        )
        for (title, text), result in latest.items()
        if (title, text) in commonest
    ]
    return Exhibit(finding, rows=rows, other_rows=len(times) - len(rows))


def _passage(text: str, onset: int) -> Passage:
    # An onset is known only roughly, and may fall inside a word.
    onset = text.rfind(" ", max(onset - 20, 0), onset) + 1 or onset
    start = max(onset - _LEAD_IN_CHARS, 0)
    lead_in = ("…" if start else "") + _BLANK_LINES.sub("\n", text[start:onset])
    return Passage(lead_in, _excerpt(text[onset:], _EXCERPT_CHARS, lines=12), len(text))


def _excerpt(text: str, chars: int, lines: int) -> str:
    kept = _BLANK_LINES.sub("\n", clipped(text, chars)).split("\n")
    return "\n".join(kept[:lines]) + ("…" if len(kept) > lines else "")
