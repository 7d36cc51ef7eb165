"""Re-reading that fills the context and leads straight back to compaction."""

from unstuck_protocol import Detection

from .call import Call
from .rule import Rule
from .trail import Trail


class CompactionLoop(Rule):
    kind = "compaction_loop"

    def clear(self) -> None:
        self._compactions = 0  # since the last progress
        self._calls = 0  # since the last compaction
        self._onset = 0

    def see(self, call: Call, trail: Trail) -> None:
        if call.progressed or call.waiting:
            self.clear()
        elif self._compactions:
            if self._compactions == 1 and not self._calls:
                self._onset = call.step
            self._calls += 1

    def compacted(self) -> Detection | None:
        if self._compactions and not self._calls:
            return None
        returns = self._compactions
        self._compactions += 1
        self._calls = 0
        if returns < self.needed(self.settings.compaction_repeats):
            return None
        return self.found(
            f"{returns} times in a row, going over the same material filled the context "
            "and led straight back to compaction.",
            self._onset,
        )
