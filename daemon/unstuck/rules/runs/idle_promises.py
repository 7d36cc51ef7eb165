from collections.abc import Sequence

from ...evidence.runs.run import FinishedRun, streak
from ...evidence.runs.stance import Stance
from ..examples import Example, edit, ends, word
from ..rule import Answer, Threshold
from . import RunRule


class IdlePromises(RunRule):
    """{promise_runs} short replies in a row announced work, and no call followed."""

    kind, rank = "idle_promises", 5
    advice = "Make the tool call now, without announcing it."
    catches = Example("Promises", lambda n: ends(f"I will fix {word(n)} now."))
    leaves = Example("Promises that are kept", lambda n: ends("I will fix it now.", edit(word(n), "a", "b")))
    promise_runs = Threshold(3, ge=2, le=100)

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        count = self.needed(self.promise_runs)
        span = streak(runs, _only_promises)[-count:]
        if len(span) < count or not (all(run.calls_known for run in span) or _one_promise(span)):
            return None
        return self.found(f"{count} runs in a row announced work and made no tool call.", span)


def _only_promises(run: FinishedRun) -> bool:
    idle = not (run.actions or run.error or Stance.DELIVERS in run.stance)
    return idle and Stance.PROMISES in run.stance


def _one_promise(span: Sequence[FinishedRun]) -> bool:
    """Where calls go unreported, promises that move on to new things may each have been kept."""
    earlier = frozenset().union(*(run.outcome.topic | run.outcome.numbers for run in span[:-1]))
    return span[-1].outcome.topic | span[-1].outcome.numbers <= earlier
