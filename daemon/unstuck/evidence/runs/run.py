"""What is kept of a finished run."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from unstuck_protocol import RunEnd

from ..gist import Wording, split_ends
from .stance import Stance

# Sizes, ports and ids change from one failure to the next. Small numbers tell errors apart.
_SIZE_OR_ID = re.compile(r"\b(?:\d{4,}|\d{1,3}(?:,\d{3}){1,4}|[0-9a-f]{8,})\b")


@dataclass(frozen=True, slots=True)
class FinishedRun:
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
    new_words: float
    """The share of the reply's words that no reply has had since the last progress."""
    waited: int
    """How many runs in a row, this one included, looked and found that what they wait for is still alive."""

    @property
    def progressed(self) -> bool:
        return self.fresh_results or self.fresh_actions


def streak(runs: Sequence[FinishedRun], holds: Callable[[FinishedRun], bool]) -> list[FinishedRun]:
    """The newest runs of which `holds` is true, oldest first."""
    return list(takewhile(holds, reversed(runs)))[::-1]


def error_key(report: RunEnd) -> int:
    """Equal for runs that the same error ended, and 0 for a run that no error ended."""
    status = report.status if report.status and report.status >= 400 else ""
    return Wording.of(f"{_SIZE_OR_ID.sub('0', split_ends(report.error or '')[0])} {status}").key
