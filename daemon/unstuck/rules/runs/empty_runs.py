from collections.abc import Sequence

from ...evidence.runs.run import FinishedRun, streak
from ..examples import Example, edit, ends, word
from ..rule import Answer, Threshold
from . import RunRule


class EmptyRuns(RunRule):
    """{empty_runs} runs in a row ended with no reply and no call."""

    kind, rank = "empty_runs", 2
    catches = Example("Silence", lambda n: ends(""))
    leaves = Example("Silent work", lambda n: ends("", edit(word(n), "a", "b")))
    empty_runs = Threshold(3, ge=2, le=100)

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        span = streak(runs, lambda run: run.text_known and not (run.outcome.key or run.actions or run.error))
        if len(span) < self.needed(self.empty_runs):
            return None
        return self.found(f"{len(span)} runs in a row ended with no reply and no tool call.", span)
