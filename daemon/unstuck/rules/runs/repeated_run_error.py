from collections.abc import Sequence

from ...evidence.runs.run import FinishedRun, streak
from ..examples import Example, edit, ends, word
from ..rule import Answer, Claim, Threshold
from . import RunRule


class RepeatedRunError(RunRule):
    """The same error ended {run_error_repeats} runs in a row."""

    kind, rank = "repeated_run_error", 1
    catches = Example("A crash each time", lambda n: ends("", error="Disk full"))
    leaves = Example("A turn limit on productive runs", lambda n: ends("", edit(word(n), "a", "b"), "Limit"))
    run_error_repeats = Threshold(3, ge=2, le=100)

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        if not runs[-1].error:
            return None
        count = self.needed(self.run_error_repeats)
        span = streak(runs, lambda run: run.error == runs[-1].error)[-count:]
        # A limit on turns or output can end every run of a job that is getting on well.
        if not self.settings.literal_rules and any(run.progressed for run in span[1:]):
            return None
        if len(span) < count:
            return Claim(span[0].step)
        return self.found(f"The same error ended {count} runs in a row.", span)
