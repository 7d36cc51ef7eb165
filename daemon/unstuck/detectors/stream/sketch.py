"""A short hashed trace of a channel, from which the rules learn what is new and what comes round again.

Each letter gets a one-byte hash of the eight letters that end there. The quarter of those hashes that are small
are kept, as *samples*, so equal text leaves equal samples wherever it stands. Some runs of four samples, about
one for every five words, are *phrases*, and a table holds where each phrase was last seen.

Nothing here works word by word: one long multiplication hashes a whole block, which keeps the cost per byte
low, and the same for any text.
"""

import re
from array import array
from collections import deque
from typing import NamedTuple

from .block import MIN_LETTERS, Block

# Each byte of a product is a weighted sum of the bytes before it, plus a carry that fades within a few more.
_MIXER = 0x157C4A7FB9793B9D
_MIXER_BYTES = 8
_CONTEXT = 16
_NOT_SAMPLES = bytes(range(64, 256))
_LONGEST_GAP = 64
_PHRASE_SAMPLES = 4
_PHRASES = re.compile(rb"[\0-\x0b](?<=(....))", re.DOTALL)

_KEPT_SAMPLES = 16_384  # about 80 KB of prose
_KEPT_BLOCKS = 256
_TABLE_SLOTS = 24_593  # a prime
# A table entry is twice the phrase's position, plus one if it had been seen before.
_HORIZON = 2 * 3000
_LAST_POSITION = 2**31


class Phrases(NamedTuple):
    """The phrases of one block."""

    new: int
    second: int  # seen just once before
    lags: list[int]  # for each that is not new, twice the number of phrases since it was last seen


class Sketch:
    def __init__(self) -> None:
        self.samples = bytearray()
        self.added = 0
        self._total = 0
        self._context = bytes(_CONTEXT)
        self._marks: deque[tuple[int, int]] = deque([(0, 0)], maxlen=_KEPT_BLOCKS)
        self._table = array("I", [0]) * _TABLE_SLOTS
        self._position = _HORIZON + 2

    def add(self, block: Block) -> Phrases:
        letters = self._context + block.letters
        self._context = letters[-_CONTEXT:]
        product = int.from_bytes(letters, "little") * _MIXER
        hashes = product.to_bytes(len(letters) + _MIXER_BYTES, "little")[_CONTEXT:-_MIXER_BYTES]
        added = hashes.translate(None, _NOT_SAMPLES)
        if len(hashes) >= MIN_LETTERS and not hashes[-_LONGEST_GAP:].translate(None, _NOT_SAMPLES):
            # Only a very short cycle goes this long with no small hash. Its smallest stands in.
            smallest = min(hashes[-_LONGEST_GAP:])
            added += bytes([smallest]) * hashes.count(smallest)
        samples = self.samples
        if len(samples) > 1.25 * _KEPT_SAMPLES:
            del samples[:-_KEPT_SAMPLES]
        found = _PHRASES.findall(bytes(samples[1 - _PHRASE_SAMPLES :]) + added)
        samples += added
        self.added = len(added)
        self._total += len(added)
        self._marks.append((self._total, block.end))
        return self._look_up(found)

    def _look_up(self, phrases: list[bytes]) -> Phrases:
        if self._position > _LAST_POSITION:
            self._table = array("I", [0]) * _TABLE_SLOTS
            self._position = _HORIZON + 2
        table, position = self._table, self._position
        new = second = 0
        lags = []
        for phrase in array("I", b"".join(phrases)):
            slot = phrase % _TABLE_SLOTS
            position += 2
            lag = position - table[slot]
            if lag > _HORIZON:
                new += 1
                table[slot] = position
            else:
                if not lag & 1:
                    second += 1
                lags.append(lag)
                table[slot] = position + 1
        self._position = position
        return Phrases(new, second, lags)

    def offset(self, samples_back: int) -> int:
        """Where in the channel the text stood this many samples ago, to within a few words."""
        target = self._total - samples_back
        later_total, later_offset = self._marks[-1]
        for total, offset in reversed(self._marks):
            if total <= target < later_total:
                return offset + (later_offset - offset) * (target - total) // (later_total - total)
            later_total, later_offset = total, offset
        return later_offset
