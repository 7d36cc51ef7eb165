"""The rules that read the finished runs of one epoch."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Onset

from ...evidence.runs.run import FinishedRun
from ..rule import Answer, Feed, Rule


class RunRule(Rule):
    inputs = Feed.RUN

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        raise NotImplementedError

    def needed(self, count: int) -> int:
        return max(2, count + self.sensitivity.extra_runs)

    def found(self, reason: str, runs: Sequence[FinishedRun]) -> Detection:
        return Detection(self.kind, reason, Onset(runs[0].step), self.evidence, advice=self.advice)

    def only_waiting(self, runs: Sequence[FinishedRun]) -> bool:
        """Waiting on something alive earns a notice, never a correction."""
        return not self.settings.literal_rules and all(run.waited for run in runs)
