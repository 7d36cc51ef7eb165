"""Cuts a channel into hashed words, exactly, for the literal rules."""

import re
import zlib
from collections.abc import Iterator

from .block import SEPARATORS_PER_WORD, Block
from .folding import SPACED

_TOKENS = re.compile(rb"[^ \n]+| {%d}" % SEPARATORS_PER_WORD)
_RESERVED_WORD = 1 << 32


class Words:
    def __init__(self) -> None:
        self._open: tuple[int, int] | None = None  # the word that the last block ended in
        self._separators = 0

    def read(self, block: Block, last: bool) -> Iterator[tuple[int, int]]:
        """Yield the hash and the offset of each word that is now complete."""
        spaced = b" " * self._separators + block.folded.translate(SPACED)
        chars_per_byte = (block.end - block.start) / max(len(spaced), 1)
        word = self._open
        end = 0
        for token in _TOKENS.finditer(spaced):
            reserved = token[0][0] == ord(" ")
            if word and token.start() == 0 and not reserved:
                word = zlib.crc32(token[0], word[0]), word[1]
            else:
                if word:
                    yield word
                offset = block.start + int(token.start() * chars_per_byte)
                word = _RESERVED_WORD if reserved else zlib.crc32(token[0]), offset
            end = token.end()
        if word and (last or end < len(spaced) or word[0] == _RESERVED_WORD):
            yield word
            word = None
        self._open = word
        self._separators = (len(spaced) - len(spaced.rstrip(b" "))) % SEPARATORS_PER_WORD
