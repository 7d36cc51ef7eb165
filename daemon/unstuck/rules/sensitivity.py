"""What each value of the `sensitivity` setting asks of the rules."""

from typing import NamedTuple


class Sensitivity(NamedTuple):
    calls: float  # times a count of calls; one repeated call then takes 5, 4 or 3
    extra_runs: int  # runs are few and dear, so their counts move by one
    text: float  # times an amount of text
    new_phrases: float  # in a block of circling text, fewer than this is evidence
    fresh_words: float  # so is fewer than this, counting any word that the last few blocks did not use
    new_words: float  # more than this is progress, whatever the evidence
    pace: float  # the evidence per block that must still be coming in


SENSITIVITIES = {
    "cautious": Sensitivity(1.35, 1, 2.0, 0.45, 0.04, 0.005, 0.5),
    "balanced": Sensitivity(1.0, 0, 1.0, 0.6, 0.08, 0.009, 0.3),
    "eager": Sensitivity(0.75, -1, 0.5, 0.8, 0.12, 0.04, 0.1),
}
