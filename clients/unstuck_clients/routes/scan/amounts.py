"""How much of a run came after a given point."""

from bisect import bisect_right
from dataclasses import dataclass

from unstuck_protocol import Channel, StreamDelta, ToolResult

from ...formats.transcripts.run import Run, Step
from .replay import PlacedDetection, Replay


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

    def __sub__(self, other: "Amount") -> "Amount":
        return self + Amount(-other.steps, -other.chars, -other.tokens_read, -other.tokens_written)


class Meter:
    """Counts only as far as the next instruction: what the person asked for later is not the loop's cost."""

    def __init__(self, run: Run, replay: Replay) -> None:
        self._run = run
        self._replay = replay
        self._before = [Amount()]
        for step in run.steps:
            self._before.append(self._before[-1] + _amount_of(step))

    def end_of_task(self, step: int) -> int:
        instructions = self._replay.instructions
        later = bisect_right(instructions, step)
        return instructions[later] if later < len(instructions) else len(self._run.steps)

    def after_onset(self, finding: PlacedDetection) -> Amount:
        return self._after(finding, finding.onset, finding.detection.onset.offset)

    def after_cuts(self) -> Amount:
        """From the first correction or stop of each task."""
        total, counted_to = Amount(), 0
        for finding in self._replay.findings:
            if finding.cuts_in and finding.step >= counted_to:
                total += self._after(finding, finding.step, finding.detection.chars)
                counted_to = self.end_of_task(finding.step)
        return total

    def _after(self, finding: PlacedDetection, step: int, offset: int) -> Amount:
        amount = self._before[self.end_of_task(finding.step)] - self._before[step + 1]
        if finding.detection.chars:
            written = channel_text(self._run.steps[step], finding.detection.onset.channel)
            amount += Amount(chars=max(len(written) - offset, 0))
        return amount


def channel_text(step: Step, channel: Channel | None) -> str:
    return "".join(
        report.text
        for report in step.reports
        if isinstance(report, StreamDelta) and report.channel == channel
    )


def _amount_of(step: Step) -> Amount:
    written = sum(len(report.text) for report in step.reports if isinstance(report, StreamDelta))
    returned = sum(len(report.result or "") for report in step.reports if isinstance(report, ToolResult))
    return Amount(1, written + returned, *(step.tokens or ()))
