from unstuck_protocol import ContextCompacted

from ...evidence.calls.call import SeenCall
from ...evidence.calls.recent import RecentCalls
from ..examples import Example, read, word
from ..rule import Answer, Feed, Threshold
from . import CallRule


class CompactionLoop(CallRule):
    """{compaction_repeats} times in a row, re-reading filled the context and led back to compaction."""

    kind, rank = "compaction_loop", 1
    inputs = Feed.CALL | Feed.WAIT | Feed.RECALL
    advice = "Read only the parts that you need, and write down your findings as you go."
    catches = Example("One file each time", lambda n: [*read("a.py"), ContextCompacted("")])
    leaves = Example("New work between compactions", lambda n: [*read(word(n)), ContextCompacted("")])
    compaction_repeats = Threshold(2)

    def clear(self) -> None:
        self._compactions = 0  # since the last progress
        self._calls = 0  # since the last compaction
        self._onset = 0

    def see(self, call: SeenCall, recent: RecentCalls) -> None:
        if call.progressed or call.waiting:
            self.clear()
        elif self._compactions:
            if self._compactions == 1 and not self._calls:
                self._onset = call.step
            self._calls += 1

    def see_compaction(self) -> Answer:
        if self._compactions and not self._calls:
            return None
        returns = self._compactions
        self._compactions += 1
        self._calls = 0
        if returns < self.needed(self.compaction_repeats):
            return None
        return self.found(
            f"{returns} times in a row, going over the same material filled the context "
            "and led straight back to compaction.",
            self._onset,
        )
