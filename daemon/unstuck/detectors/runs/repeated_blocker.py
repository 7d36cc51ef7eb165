"""Run after run gets nowhere, and says the same thing in other words."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Settings

from .run import Run, found, needed, streak
from .stance import Stance

_SHARED_WORDS = 2
# A rewording may bring this many new words, or half of its words if that is more.
_NEW_WORDS = 8


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    if not settings.detect_repeated_blocker:
        return None
    count = needed(settings.blocker_runs, settings)
    idle = streak(runs, lambda run: bool(run.outcome.key) and not (run.progressed or run.error or run.waited))
    # The run that first met the blocker may have done real work on its way there.
    told = runs[-len(idle) - 1 :] if idle else []
    if len(told) < count:
        return None
    span = told[-count:]
    if not (_one_blocker(span) or _nothing_new(told, count)):
        return None
    reason = f"{count} runs in a row made no progress and gave the same account in other words."
    return found("repeated_blocker", reason, span)


def _one_blocker(span: Sequence[Run]) -> bool:
    """Each says that it is blocked, on one subject, and none reports work or a new figure."""
    if not all(Stance.BLOCKED in run.stance for run in span):
        return False
    if any(Stance.DELIVERS in run.stance and not run.calls_known for run in span[1:]):
        return False
    if any(run.outcome.numbers - span[0].outcome.numbers for run in span[1:]):
        return False
    *earlier, newest = (run.outcome.topic for run in span)
    is_rewording = len(newest.difference(*earlier)) <= max(_NEW_WORDS, len(newest) / 2)
    return is_rewording and len(newest.intersection(*earlier)) >= _SHARED_WORDS


def _nothing_new(told: Sequence[Run], count: int) -> bool:
    """In any language: `count` replies in a row are made of words that earlier replies had used."""
    if len(told) <= count or len({run.outcome.key for run in told[-count:]}) == 1:
        return False
    seen: set[int] = set()
    for index, run in enumerate(told):
        words = run.outcome.topic | run.outcome.numbers
        if index >= len(told) - count and not (len(words) > _SHARED_WORDS and words <= seen):
            return False
        seen |= words
    return True
