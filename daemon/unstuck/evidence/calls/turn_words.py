"""The words that the model thinks and says in one turn, as checksums, with paths and code set aside."""

import re
from zlib import crc32

from ..seen import to_bytes

# The opening of a turn is enough to compare it with others, and keeps long streams cheap.
_READ_CHARS = 2048
_CARRY_BYTES = 100

_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_TICKS = re.compile(rb"`+")


def _fold(byte: int) -> int:
    """Letters, digits and the marks of a path or an identifier stay; the rest separates words."""
    if byte > 127:
        return ord("A") + byte % 26
    return ord(chr(byte).lower()) if chr(byte).isalnum() or chr(byte) in "/\\._`" else ord(" ")


_FOLDED = bytes(map(_fold, range(256)))


class TurnWords:
    """One channel of one turn."""

    def __init__(self, step: int) -> None:
        self.step = step
        self._words: set[int] = set()
        self._room = _READ_CHARS
        self._carry = b""
        self._in_code = False

    def add(self, block: str) -> None:
        if self._room <= 0:
            return
        self._room -= len(block)
        if not block.isascii():
            block = _UNSPACED.sub(r" \g<0> ", block.lower())
        whole, _, carry = (self._carry + to_bytes(block).translate(_FOLDED)).rpartition(b" ")
        self._carry = carry[-_CARRY_BYTES:]
        self._take(whole)

    def words(self) -> set[int]:
        if self._room > 0:
            self._take(self._carry)
        self._carry = b""
        return self._words

    def _take(self, text: bytes) -> None:
        parts = _TICKS.split(text) if b"`" in text else [text]
        prose = b" ".join([*parts[self._in_code :: 2], b""])
        self._in_code ^= len(parts) % 2 == 0
        self._words.update(map(crc32, filter(bytes.isalnum, prose.replace(b". ", b" ").split())))
