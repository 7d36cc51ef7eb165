"""Waste is what repeated: from where a loop began to where the run found its way out."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace

from unstuck_protocol import StreamDelta, ToolResult

from ...formats.transcripts.run import Run, Step
from .excerpts import channel_text
from .novelty import Novelty
from .replay import PlacedDetection
from .text_loop import TextLoop, measure_text_loop

# One or two new results are common inside a loop: a changed flag, a look at another file.
_NEWS_THAT_ENDS_A_LOOP = 3


@dataclass(frozen=True, slots=True)
class Amount:
    """`chars` is what the model wrote and its tools returned. Tokens are 0 where a file has none."""

    steps: int = 0
    chars: int = 0
    tokens_read: int = 0
    tokens_written: int = 0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(
            self.steps + other.steps,
            self.chars + other.chars,
            self.tokens_read + other.tokens_read,
            self.tokens_written + other.tokens_written,
        )

    @property
    def has_tokens(self) -> bool:
        return bool(self.tokens_read or self.tokens_written)


@dataclass(frozen=True, slots=True)
class Waste:
    """One finding's share, so that no step is counted twice. `in_text` is for a loop inside a response."""

    amount: Amount
    steps: list[int]
    in_text: TextLoop | None = None


def measure_waste(run: Run, findings: list[PlacedDetection], novelty: Novelty) -> list[Waste]:
    """One for each finding."""
    counted: set[int] = set()
    # A response that loops inside can also be a repeated step, and its characters count once.
    chars_counted: Counter[int] = Counter()
    wastes = []
    for finding, following in zip(findings, [*findings[1:], None], strict=True):
        loops = [finding]
        if finding.action == "stop":
            # A stopped guard finds no more, but the recorded agent went on.
            task = range(finding.step + 1, _end_of_task(finding.step, novelty))
            loops += [later for later in novelty.findings if later.step in task]
        hand_over = following.onset if following and not following.detection.chars else len(run.steps)
        steps: list[int] = []
        texts: list[TextLoop] = []
        parts: list[tuple[int, Amount]] = []
        for loop, after in zip(loops, [*(later.onset for later in loops[1:]), hand_over], strict=True):
            if loop.detection.chars:
                text = channel_text(run.steps[loop.step], loop.detection.onset.channel)
                texts.append(measure_text_loop(text, loop.detection.onset.offset, loop.detection.chars))
                parts.append((loop.step, Amount(chars=texts[-1].repeated_chars)))
            else:
                steps += [step for step in _repeated_steps(loop, after, novelty) if step not in counted]
                counted.update(steps)
        amount = Amount()
        for step, part in [*parts, *((step, _amount_of(run.steps[step])) for step in steps)]:
            chars = min(part.chars, _amount_of(run.steps[step]).chars - chars_counted[step])
            chars_counted[step] += chars
            amount += replace(part, chars=chars)
        wastes.append(Waste(amount, steps, texts[0] if finding.detection.chars else None))
    return wastes


def _end_of_task(step: int, novelty: Novelty) -> int:
    later = bisect_right(novelty.instructions, step)
    return novelty.instructions[later] if later < len(novelty.instructions) else len(novelty.states)


def _repeated_steps(loop: PlacedDetection, next_onset: int, novelty: Novelty) -> list[int]:
    end, news = loop.step + 1, 0
    limit = min(_end_of_task(loop.step, novelty), next_onset)
    while end < limit and news < _NEWS_THAT_ENDS_A_LOOP:
        if end in novelty.outcomes:
            news = news + 1 if novelty.states[end] == "new" else 0
        end += 1
    return [step for step in range(loop.onset, end) if novelty.states[step] == "repeated"]


def _amount_of(step: Step) -> Amount:
    written = sum(len(report.text) for report in step.reports if isinstance(report, StreamDelta))
    returned = sum(len(report.result or "") for report in step.reports if isinstance(report, ToolResult))
    return Amount(1, written + returned, *(step.tokens or ()))
