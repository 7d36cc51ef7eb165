"""What is kept of a finished run, and what the rules share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from unstuck_protocol import Detection, Onset, Settings

from ...evidence.gist import Wording
from .stance import Stance

_EXTRA_RUNS = {"cautious": 1, "balanced": 0, "eager": -1}


@dataclass(frozen=True, slots=True)
class Run:
    step: int
    continued: bool
    outcome: Wording
    stance: Stance
    error: int
    """The key of the error that ended the run, or 0."""
    actions: frozenset[int]
    text_known: bool
    """False when the host may have kept the reply to itself."""
    calls_known: bool
    """False when the host may have kept the calls to itself."""
    fresh_results: bool
    """A call's result brought something new."""
    fresh_actions: bool
    """A call whose result we did not see was new, so it may have brought something new."""
    waited: int
    """How many runs in a row, this one included, looked and found that what they wait for is still alive."""

    @property
    def progressed(self) -> bool:
        return self.fresh_results or self.fresh_actions


def needed(count: int, settings: Settings) -> int:
    """A rule's count of runs, at the sensitivity in force."""
    return max(2, count + _EXTRA_RUNS[settings.sensitivity])


def streak(runs: Sequence[Run], holds: Callable[[Run], bool]) -> list[Run]:
    """The newest runs of which `holds` is true, oldest first."""
    return list(takewhile(holds, reversed(runs)))[::-1]


def found(kind: str, reason: str, runs: Sequence[Run]) -> Detection:
    return Detection(kind, reason, Onset(runs[0].step))


def only_waiting(runs: Sequence[Run], settings: Settings) -> bool:
    """Waiting on something alive earns a notice, never a correction."""
    return not settings.literal_rules and all(run.waited for run in runs)
