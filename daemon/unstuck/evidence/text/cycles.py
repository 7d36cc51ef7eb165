"""Follows text that comes round exactly, with nothing new in between, for the period and passage rules."""

from typing import NamedTuple

from ..seen import to_bytes
from .block import Block
from .sketch import Sketch, shared_end

_SHORT_NEEDLE = 16
_MIN_VERBATIM_SAMPLES = 8
_MIN_NEEDLE = 24
_SEARCH_EVERY = 3
_ENOUGH_SAMPLES = 2000  # to tell how many words a sample stands for
_LOOK_BACK = 640
_VERBATIM_SAMPLES = 256


class Cycle(NamedTuple):
    period: float  # in words, as is the span, which counts the first copy too
    span: float
    offset: int
    is_verbatim: bool  # its latest copies agree in case, punctuation and spacing too


class Cycles:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch
        self._unfolded = Sketch()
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
        period, span = self._lag * words_per_sample, (self._matched + self._lag) * words_per_sample
        return Cycle(period, span, self._offset, self._lag <= _VERBATIM_SAMPLES and self._is_verbatim(block))

    def _is_verbatim(self, block: Block) -> bool:
        self._unfolded.add(to_bytes(block.text), block.end)
        samples = self._unfolded.samples[-2 * _VERBATIM_SAMPLES :]
        half = len(samples) // 2
        return half >= _MIN_VERBATIM_SAMPLES and samples.find(samples[-half:], 0, -1) >= 0

    def _find(self, needle: int) -> bool:
        samples = self._sketch.samples
        # A short needle is several times quicker to look for, and is seldom found.
        found = samples.rfind(samples[-_SHORT_NEEDLE:], 0, -1)
        if found >= 0:
            found = samples.rfind(samples[-needle:], 0, found + _SHORT_NEEDLE)
        if found < 0:
            return False
        lag = self._lag = len(samples) - needle - found
        # The match began before the needle did: count the equal samples that lead up to it.
        back = min(found, _LOOK_BACK)
        earlier, later = samples[found - back : found], samples[found + lag - back : found + lag]
        self._matched = needle + shared_end(earlier, later)
        self._offset = self._sketch.offset(self._matched + lag)
        self._words = self._samples = 0
        self._unfolded = Sketch()
        return True
