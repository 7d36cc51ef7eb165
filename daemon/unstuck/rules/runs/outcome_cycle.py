from collections.abc import Sequence

from ...evidence.runs.run import FinishedRun
from ..examples import Example, edit, ends, word
from ..rule import Answer, Threshold
from . import RunRule


class OutcomeCycle(RunRule):
    """One outcome, or a cycle of up to {outcome_cycle_max}, came round {outcome_repeats} times."""

    kind, rank = "outcome_cycle", 3
    catches = Example("One reply", lambda n: ends("Done."))
    leaves = Example('"Done." after different work', lambda n: ends("Done.", edit(word(n), "a", "b")))
    outcome_repeats = Threshold(3, ge=2, le=100)
    outcome_cycle_max = Threshold(4, ge=1, le=20)

    def see(self, runs: Sequence[FinishedRun]) -> Answer:
        repeats = self.needed(self.outcome_repeats)
        for period in range(1, min(self.outcome_cycle_max, len(runs) // repeats) + 1):
            span = runs[-period * repeats :]
            ends = [(run.outcome.key, run.error) for run in span]
            if ends[period:] != ends[:-period]:
                continue
            if len(set(ends)) == 1 and not span[0].outcome.key:  # silence is no outcome
                return None
            # The first time round is not a repeat, so it may well have done real work.
            if not self.settings.literal_rules and any(run.progressed for run in span[period:]):
                continue
            if self.only_waiting(span[period:]):
                return None
            if period == 1:
                reason = f"{repeats} runs in a row ended with the same outcome."
            else:
                reason = f"The last {len(span)} runs went {repeats} times round the same {period} outcomes."
            return self.found(reason, span)
        return None
