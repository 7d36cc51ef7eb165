from collections.abc import Sequence

from unstuck_protocol import RunAction, RunEnd

from ...evidence.runs.run import FinishedRun, streak
from ..examples import Example, ends, shell, word
from ..rule import Answer, Threshold
from . import RunRule


class RepeatedActions(RunRule):
    """{action_runs} continued runs in a row shared {action_overlap} of their calls."""

    kind, rank = "repeated_actions", 4
    catches = Example("One command", lambda n: [RunEnd("", word(n), actions=[RunAction("ls")])])
    leaves = Example("The same calls with new results", lambda n: ends(word(n), shell("ls", word(n))))
    action_runs = Threshold(4, ge=2, le=100)
    action_overlap = Threshold(0.85, gt=0, le=1)  # of the largest run's distinct calls

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        count = self.needed(self.action_runs)
        span = streak(runs, lambda run: run.continued and bool(run.actions))[-count:]
        if len(span) < count or self.only_waiting(span[1:]):
            return None
        shared = frozenset.intersection(*(run.actions for run in span))
        overlap = len(shared) / max(len(run.actions) for run in span)
        if overlap < self.action_overlap or (not self.settings.literal_rules and _got_further(span)):
            return None
        reason = f"{count} continued runs in a row repeated {overlap:.0%} of the same actions."
        return self.found(reason, span)


def _got_further(span: Sequence[FinishedRun]) -> bool:
    """A result was new, or an outcome gave a new measure such as "4 failures" after "9 failures"."""
    measures = {run.outcome.measures for run in span} - {0}
    return len(measures) > 1 or any(run.fresh_results for run in span[1:])
