"""What a scan says about one run. It is small, since it travels between processes."""

import re
from collections import Counter
from dataclasses import dataclass, field

from unstuck.for_clients import MARKER, Config
from unstuck_protocol import Prompt

from ...formats.transcripts.run import Run
from .excerpts import arguments_of, calls_of, channel_text, one_line, plain
from .novelty import judge_steps
from .phrases import clipped
from .replay import PlacedDetection, replay
from .timeline import pack_timeline
from .waste import Amount, Waste, measure_waste

_PROMPT_CHARS, _GIST_CHARS, _RESULT_CHARS = 300, 120, 400
_NEXT_SENTENCE = re.compile(r"[.?!]\s+(?=\S)")
_GRAVITY = ("notify", "correct", "stop")


@dataclass(slots=True)
class ScannedRun:
    run: str | int | None
    steps: int
    findings: list[PlacedDetection]
    # The findings that the settings do not ignore, each with what repeated.
    shown: list[tuple[PlacedDetection, Amount]] = field(default_factory=list)
    file: str = ""
    # How many messages unstuck sent the agent when the run was recorded.
    own_messages: int = 0
    # The rest is for the page.
    host: str | None = None
    began: float | None = None
    prompt: str = ""
    # The call or the words that repeated most, and the result that did.
    gist: str = ""
    result: str = ""
    timeline: str = ""

    @property
    def looped(self) -> bool:
        """Whatever the settings do about it."""
        return any(finding.detection.evidence != "notice" for finding in self.findings)

    @property
    def waste(self) -> Amount:
        return sum((amount for _, amount in self.shown), Amount())

    @property
    def gravest(self) -> PlacedDetection:
        return max((finding for finding, _ in self.shown), key=lambda it: _GRAVITY.index(it.action))


@dataclass(frozen=True, slots=True)
class Remark:
    """About a file. With `trouble`, something in it was not scanned."""

    file: str
    text: str
    trouble: bool


def scan_run(run: Run, config: Config, *, with_timeline: bool) -> ScannedRun:
    played = replay(run, config)
    scanned = ScannedRun(run.id, len(run.steps), played.findings)
    prompts = (report for step in run.steps for report in step.reports if isinstance(report, Prompt))
    scanned.own_messages = sum(prompt.text.startswith(MARKER) for prompt in prompts)
    if with_timeline:
        scanned.host, scanned.prompt = run.host, _first_prompt(run)
        scanned.began = next((step.time for step in run.steps if step.time), None)
    if shown := [finding for finding in played.findings if finding.action != "ignore"]:
        novelty = judge_steps(run, played, config)
        measured = list(zip(shown, measure_waste(run, shown, novelty), strict=True))
        scanned.shown = [(finding, waste.amount) for finding, waste in measured]
        if with_timeline:
            gravest = shown.index(scanned.gravest)
            scanned.timeline = pack_timeline(run, measured, gravest, novelty)
            scanned.gist = _gist(run, *measured[gravest])
            scanned.result = _commonest_result(run, scanned.gravest)
    return scanned


def _first_prompt(run: Run) -> str:
    prompts = (report for step in run.steps for report in step.reports if isinstance(report, Prompt))
    text = next((prompt.text for prompt in prompts if prompt.origin != "host" and prompt.text.strip()), "")
    return clipped(" ".join(plain(text[: 10 * _PROMPT_CHARS]).split()), _PROMPT_CHARS)


def _gist(run: Run, finding: PlacedDetection, waste: Waste) -> str:
    steps = run.steps[finding.onset : finding.step + 1]
    if waste.in_text:
        longest = max(waste.in_text.repeats, key=lambda repeat: repeat.end - repeat.start)
        text = channel_text(steps[-1], finding.detection.onset.channel)
        quoted = text[longest.start : longest.end][: 2 * _GIST_CHARS]
        sentence = _NEXT_SENTENCE.search(quoted, 0, _GIST_CHARS)
        return one_line(quoted[sentence.end() if sentence else 0 :][:_GIST_CHARS], _GIST_CHARS)
    calls = Counter(f"{call.name} {arguments_of(call)}" for step in steps for call in calls_of(step))
    return one_line(calls.most_common(1)[0][0] if calls else channel_text(steps[-1], "text"), _GIST_CHARS)


def _commonest_result(run: Run, finding: PlacedDetection) -> str:
    steps = run.steps[finding.onset : finding.step + 1]
    results = Counter(call.result or "" for step in steps for call in calls_of(step))
    return one_line(results.most_common(1)[0][0], _RESULT_CHARS) if results else ""
