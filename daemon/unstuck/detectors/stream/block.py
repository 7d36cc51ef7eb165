"""One block of a channel, in the forms that the rules read. It lives only while it is judged."""

from enum import Enum

from .folding import DIGITS, LOWER, SEPARATORS, WORD_BREAK, fold

SEPARATORS_PER_WORD = 16
# With fewer letters and digits than this, a full block is blank: only the flood rule can judge it.
MIN_LETTERS = 16

_MARKUP = b"[]{}|<>=_;\t"
_NOT_CELL_EDGES = bytes(set(range(256)) - set(b'[]{}|<"'))
_WORDS = bytes(32 if byte in SEPARATORS else 97 for byte in range(256))
_GAPS = bytes(32 if byte in (32, WORD_BREAK) else 46 if byte in SEPARATORS else 97 for byte in range(256))


class Shape(Enum):
    PROSE = "prose"
    CODE = "code"  # or a table, JSON, or any other text that punctuation holds together
    NUMBERS = "numbers"


class Block:
    """Every block is folded. The costlier measures are taken only when a rule suspects something."""

    __slots__ = ("_shape", "_words", "end", "folded", "letters", "start", "text")

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.start = start
        self.end = end
        self.folded = fold(text)
        self.letters = self.folded.translate(LOWER, SEPARATORS)
        self._words = 0
        self._shape: Shape | None = None

    def words(self) -> int:
        """Text with hardly any breaks, or hardly anything else, counts a word for each 16 characters."""
        if not self._words:
            starts = self.folded.translate(_WORDS).count(b" a")
            self._words = max(starts, len(self.text) // SEPARATORS_PER_WORD, 1)
        return self._words

    def shape(self) -> Shape:
        if self._shape is None:
            self._shape = self._measure_shape()
        return self._shape

    def _measure_shape(self) -> Shape:
        folded = self.folded
        if len(self.letters.translate(None, DIGITS)) < 0.75 * len(self.letters):
            return Shape.NUMBERS
        if len(folded.translate(None, _MARKUP)) < 0.96 * len(folded):
            return Shape.CODE
        # In prose, many words have nothing but a space between them.
        gaps = folded.translate(_GAPS)
        plain_gaps = gaps.count(b"a a") if folded.isascii() else gaps.replace(b"  ", b" ").count(b"a a")
        return Shape.PROSE if plain_gaps >= 0.35 * self.words() else Shape.CODE

    def has_cells(self) -> bool:
        """Is this numbers, or values between brackets, bars or quotes?"""
        return self.shape() is Shape.NUMBERS or len(self.folded.translate(None, _NOT_CELL_EDGES)) >= 2

    def has_rows(self) -> bool:
        """Does a line or a list end now and then, though not after every value?"""
        ends = max(self.folded.count(b"\n"), self.folded.count(b"]"))
        return 1 <= ends <= self.words() // 3
