from collections.abc import Sequence

from ...evidence.runs.run import FinishedRun
from ..examples import Example, ends, shell, word
from ..rule import Answer, Threshold
from . import RunRule


class WaitingRuns(RunRule):
    """{waiting_runs} runs in a row checked on something that is still running."""

    kind, rank = "waiting_runs", 0
    evidence = "notice"
    catches = Example("A long build", lambda n: ends("It is still running.", shell("./job", "pending")))
    leaves = Example("A job that moves", lambda n: ends("It is still running.", shell("./job", word(n))))
    waiting_runs = Threshold(12, ge=2, le=100)

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        waited = runs[-1].waited
        if waited != self.needed(self.waiting_runs):
            return None
        reason = f"{waited} runs in a row checked on something that is still running."
        return self.found(reason, runs[-waited:])
