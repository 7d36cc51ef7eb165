from collections.abc import Sequence

from ...evidence.runs.run import FinishedRun, streak
from ...evidence.runs.stance import Stance
from ..examples import Example, edit, ends, word
from ..rule import Answer, Threshold
from . import RunRule

_SHARED_WORDS = 2
# A rewording may bring this many new words, or half of its words if that is more.
_NEW_WORDS = 8
_FEW_NEW_WORDS = 0.6


class RepeatedBlocker(RunRule):
    """{blocker_runs} runs in a row got nowhere, and gave the same account in other words."""

    kind, rank = "repeated_blocker", 6
    catches = Example("One blocker", lambda n: ends(f"Blocked: the deploy key is {word(n)}."))
    leaves = Example("Work beside a blocker", lambda n: ends("Blocked on the key.", edit(word(n), "a", "b")))
    blocker_runs = Threshold(4, ge=2, le=100)

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        count = self.needed(self.blocker_runs)
        idle = streak(
            runs, lambda run: bool(run.outcome.key) and not (run.progressed or run.error or run.waited)
        )
        # The run that first met the blocker may have done real work on its way there.
        told = runs[-len(idle) - 1 :] if idle else []
        if len(told) < count:
            return None
        span = told[-count:]
        if not (_one_blocker(span) or _nothing_new(span)):
            return None
        reason = f"{count} runs in a row made no progress and gave the same account in other words."
        return self.found(reason, span)


def _one_blocker(span: Sequence[FinishedRun]) -> bool:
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


def _nothing_new(span: Sequence[FinishedRun]) -> bool:
    """In any language: half of the replies have no new word, and the rest have few.

    Where calls go unreported, one new word may name work that was done.
    """
    if 2 * sum(len(run.outcome.topic | run.outcome.numbers) > _SHARED_WORDS for run in span) < len(span):
        return False
    shares = sorted(run.new_words for run in span)
    most = _FEW_NEW_WORDS if all(run.calls_known for run in span) else 0
    return (
        len({run.outcome.key for run in span}) > 1 and shares[len(span) // 2 - 1] == 0 and shares[-1] <= most
    )
