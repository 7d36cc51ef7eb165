"""Cuts a channel into hashed words, exactly, for the literal rules."""

from array import array
from collections import deque
from zlib import crc32

from .block import SEPARATORS_PER_WORD, Block
from .folding import SPACED

_GAP = b" " * SEPARATORS_PER_WORD
_GAP_WORD = b"_" * (SEPARATORS_PER_WORD - 1)
_KEPT_BLOCKS = 256


class Words:
    def __init__(self) -> None:
        self._open: int | None = None  # the hash of the word that the last block ended in
        self._separators = self._begun = 0
        # For each block: the number of the first word that begins in it, its ends, and its words' lengths.
        self._marks: deque[tuple[int, int, int, array[int]]] = deque(maxlen=_KEPT_BLOCKS)

    def read(self, block: Block, last: bool) -> list[int]:
        """Return the hash of each word that is now complete."""
        spaced = b" " * self._separators + block.folded.translate(SPACED)
        self._separators = (len(spaced) - len(spaced.rstrip(b" "))) % SEPARATORS_PER_WORD
        words = spaced.replace(_GAP, b" %s " % _GAP_WORD).split()
        hashes = []
        if self._open is not None:
            goes_on = spaced[:1].strip()
            hashes.append(crc32(words.pop(0), self._open) if goes_on else self._open)
        self._marks.append((self._begun, block.start, block.end, array("H", map(len, words))))
        self._begun += len(words)
        hashes += map(crc32, words)
        self._open = hashes.pop() if hashes and not (last or spaced[-1:].isspace()) else None
        return hashes

    def offset(self, word: int) -> int:
        """Where the word with this number began, to within a few characters."""
        first, start, end, lengths = next(
            (it for it in reversed(self._marks) if it[0] <= word), self._marks[0]
        )
        before = lengths[: max(word - first, 0)]
        return start + (end - start) * (sum(before) + len(before)) // max(sum(lengths) + len(lengths), 1)
