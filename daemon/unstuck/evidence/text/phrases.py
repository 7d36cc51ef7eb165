"""Follows which phrases of a channel are new. A *phrase* is a run of four samples: about four words."""

import re
from array import array

from .sketch import PHRASE_SAMPLES, Sketch

# Which runs count depends on their last sample, so equal text gives equal phrases: one for every five words.
_PHRASES = re.compile(rb"[\0-\x0b](?<=(....))", re.DOTALL)
_CATCH_UP_SAMPLES = 800
_SLOTS = 16_381  # a prime
_HORIZON = 1000


class Phrases:
    def __init__(self) -> None:
        # Of the newest block: its phrases, those that are new, those seen just once before, and for each that
        # is not new, how many phrases ago it was last seen.
        self.count = self.new = self.second = 0
        self.lags: list[int] = []
        # Twice the position at which a phrase was last seen, plus one if that was not the first time.
        self._table = array("I")
        self._position = _HORIZON
        self._samples_read = 0

    def read(self, sketch: Sketch) -> None:
        """Judge the sketch's newest block, after a look at what came just before if that was skipped."""
        if not self._table:
            self._table = array("I", [0]) * _SLOTS
        samples = sketch.samples
        newest = len(samples) - sketch.added
        if skipped := min(sketch.total - sketch.added - self._samples_read, _CATCH_UP_SAMPLES):
            self._look_up(samples, newest - skipped, newest)
        self._look_up(samples, newest, len(samples))
        self._samples_read = sketch.total

    def _look_up(self, samples: bytearray, start: int, end: int) -> None:
        phrases = array("I", b"".join(_PHRASES.findall(samples[max(start - PHRASE_SAMPLES + 1, 0) : end])))
        table, position = self._table, self._position
        second, lags = 0, []
        for phrase in phrases:
            slot = phrase % _SLOTS
            position += 1
            entry = table[slot]
            lag = position - (entry >> 1)
            if lag > _HORIZON:
                table[slot] = 2 * position
            else:
                table[slot] = 2 * position + 1
                second += 1 - (entry & 1)
                lags.append(lag)
        self._position = position
        self.count, self.new, self.second, self.lags = (
            len(phrases),
            len(phrases) - len(lags),
            second,
            sorted(lags),
        )
