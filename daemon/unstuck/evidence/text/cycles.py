"""Follows text that comes round exactly, with nothing new in between, for the period and passage rules."""

from typing import NamedTuple

from .block import Block
from .sketch import Sketch

_MIN_NEEDLE = 24
_SEARCH_EVERY = 3
_ENOUGH_SAMPLES = 2000  # to tell how many words a sample stands for
_LOOK_BACK = 640


class Cycle(NamedTuple):
    period: float  # in words, as is the span, which counts the first copy too
    span: float
    offset: int


class Cycles:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch
        self._lag = 0
        self._matched = self._waited = 0
        self._offset = 0
        self._words = self._samples = 0

    def follow(self, block: Block) -> Cycle | None:
        """Return the cycle that this block continues or reveals."""
        sketch, lag = self._sketch, self._lag
        samples, added = sketch.samples, sketch.added
        if not added:
            return None
        if lag and samples[-added:] == samples[-added - lag : -lag]:
            self._matched += added
        else:
            self._lag = 0
            # A cycle too long to echo can wait a block or two, as the search looks back.
            self._waited += 1
            if sketch.echoes & 0b11 != 0b11 and self._waited < _SEARCH_EVERY:
                return None
            self._waited = 0
            if not self._find(max(added, _MIN_NEEDLE)):
                return None
        if self._samples < _ENOUGH_SAMPLES:
            self._words += block.words()
            self._samples += added
        words_per_sample = self._words / self._samples
        return Cycle(
            self._lag * words_per_sample, (self._matched + self._lag) * words_per_sample, self._offset
        )

    def _find(self, needle: int) -> bool:
        samples = self._sketch.samples
        found = samples.rfind(samples[-needle:], 0, len(samples) - 1)
        if found < 0:
            return False
        lag = self._lag = len(samples) - needle - found
        # The match began before the needle did: count the equal samples that lead up to it.
        back = min(found, _LOOK_BACK)
        earlier, later = samples[found - back : found], samples[found + lag - back : found + lag]
        difference = int.from_bytes(earlier, "little") ^ int.from_bytes(later, "little")
        self._matched = needle + back - (difference.bit_length() + 7) // 8
        self._offset = self._sketch.offset(self._matched + lag)
        self._words = self._samples = 0
        return True
