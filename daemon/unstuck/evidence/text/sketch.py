"""A short hashed trace of a channel, from which the rules learn what comes round again.

Each letter gets a one-byte hash of the eight letters that end there. The smallest quarter of the hashes
are kept, as *samples*, so equal text leaves equal samples wherever it stands: about one for each word.

Nothing here works word by word. One long multiplication hashes a whole block, which keeps the cost per byte
low, and the same for any text.
"""

import re
from collections import deque

from .block import MIN_LETTERS

PHRASE_SAMPLES = 4

# Each byte of a product is a weighted sum of the bytes before it, plus a carry that fades within a few more.
_MIXER = 0x157C4A7FB9793B9D
_MIXER_BYTES = 8
_CONTEXT = 16
_NOT_SAMPLES = bytes(range(64, 256))
_HAS_NO_SAMPLE = re.compile(rb"[\x40-\xff]{%d,}" % MIN_LETTERS).fullmatch
_LONGEST_GAP = 64

_KEPT_SAMPLES = 8192
_DROPPED_AT = 10_240
_KEPT_BLOCKS = 128
_ECHO_SAMPLES = 900
_SECOND_PROBE = 40


class Sketch:
    def __init__(self) -> None:
        self.samples = bytearray()
        self.added = 0  # by the newest block
        self.total = 0
        # Each block tries two of its phrases against the text before them. A set bit is a phrase that was
        # found, and the lowest two are the newest block's.
        self.echoes = 0
        self._context = bytes(_CONTEXT)
        self._marks: deque[tuple[int, int]] = deque([(0, 0)], maxlen=_KEPT_BLOCKS)

    def add(self, letters: bytes, end: int) -> None:
        letters = self._context + letters
        self._context = letters[-_CONTEXT:]
        product = int.from_bytes(letters, "little") * _MIXER
        hashes = product.to_bytes(len(letters) + _MIXER_BYTES, "little")[_CONTEXT:-_MIXER_BYTES]
        added = hashes.translate(None, _NOT_SAMPLES)
        if _HAS_NO_SAMPLE(hashes, len(hashes) - _LONGEST_GAP):
            # Only a very short cycle goes this long with no small hash. Its smallest stands in.
            smallest = min(hashes[-_LONGEST_GAP:])
            added += bytes([smallest]) * hashes.count(smallest)
        samples = self.samples
        if len(samples) > _DROPPED_AT:
            del samples[:-_KEPT_SAMPLES]
        samples += added
        self.added = count = len(added)
        self.total += count
        self._marks.append((self.total, end))

    def listen_for_echoes(self) -> None:
        samples, count = self.samples, self.added
        echoes = self.echoes << 2 & 0xFF
        if count >= PHRASE_SAMPLES:
            back = _SECOND_PROBE if count > _SECOND_PROBE + PHRASE_SAMPLES else count - PHRASE_SAMPLES
            if samples.find(samples[-PHRASE_SAMPLES:], -_ECHO_SAMPLES, -1) >= 0:
                echoes += 1
            if samples.find(samples[-back - PHRASE_SAMPLES : -back or None], -_ECHO_SAMPLES, -back - 1) >= 0:
                echoes += 2
        self.echoes = echoes

    def offset(self, samples_back: int) -> int:
        """Where in the channel the text stood this many samples ago, to within a few words."""
        target = self.total - samples_back
        later_total, later_offset = self._marks[-1]
        for total, offset in reversed(self._marks):
            if total <= target < later_total:
                return offset + (later_offset - offset) * (target - total) // (later_total - total)
            later_total, later_offset = total, offset
        return later_offset


def shared_start(one: bytes | bytearray, other: bytes | bytearray) -> int:
    """For how many bytes both begin alike."""
    size = min(len(one), len(other))
    return size - ((int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])).bit_length() + 7) // 8


def shared_end(one: bytes | bytearray, other: bytes | bytearray) -> int:
    size = min(len(one), len(other))
    difference = int.from_bytes(one[len(one) - size :], "little") ^ int.from_bytes(
        other[len(other) - size :], "little"
    )
    return size - (difference.bit_length() + 7) // 8
