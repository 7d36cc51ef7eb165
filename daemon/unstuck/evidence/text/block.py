"""One block of a channel, in the forms that the rules read. It lives only while it is judged."""

from enum import Enum

from .folding import DIGITS, LOWER, SEPARATORS, SPACED, WORD_BREAK, fold

BLOCK_CHARS = 512
SEPARATORS_PER_WORD = 16
# With fewer letters and digits than this, a full block is blank: only the flood rule can judge it.
MIN_LETTERS = 16


def _classes(default: bytes, **members: bytes) -> bytes:
    """A table for `bytes.translate` that turns each byte into the first letter of its class's name."""
    table = bytearray(default * 256)
    for name, group in members.items():
        for byte in group:
            table[byte] = ord(name[0])
    return bytes(table)


_WORDS = _classes(b"w", separator=SEPARATORS)
_TOKENS = _classes(b"w", mark=SEPARATORS, space=bytes([ord(" "), WORD_BREAK]), newline=b"\n")
_KINDS = _classes(
    b"w",
    other=SEPARATORS,
    gap=bytes([ord(" "), WORD_BREAK]),
    end=b".!?",
    newline=b"\n\r",
    parenthesis=b"()",
    markup=b"[]{}|<>=_;\t",
)
_NOT_CELL_EDGES = bytes(set(range(256)) - set(b'[]{}|<"'))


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
            starts = self.folded.translate(_WORDS).count(b"sw")
            self._words = max(starts, len(self.text) // SEPARATORS_PER_WORD, 1)
        return self._words

    def marks(self) -> int:
        """The line ends and runs of punctuation. With the words, they come to about a model's tokens."""
        kinds = self.folded.translate(_TOKENS)
        return kinds.count(b"n") + kinds.count(b"wm") + kinds.count(b"sm")

    def distinct_words(self) -> int:
        return len(set(self.folded.translate(SPACED).split()[1:-1]))

    def has_records(self) -> bool:
        """Do tags close in it, or objects with quoted keys?"""
        text = self.folded
        return b"</" in text or b"/>" in text or (b"}" in text and (b'":' in text or b"':" in text))

    def has_word_breaks(self) -> bool:
        return self.words() > len(self.text) // SEPARATORS_PER_WORD

    def digit_share(self) -> float:
        return 1 - len(self.letters.translate(None, DIGITS)) / len(self.letters) if self.letters else 0

    def shape(self) -> Shape:
        if self._shape is None:
            self._shape = self._measure_shape()
        return self._shape

    def _measure_shape(self) -> Shape:
        if self.digit_share() > 0.25:
            return Shape.NUMBERS
        kinds = self.folded.translate(_KINDS)
        markup = kinds.count(b"m") + self.folded.count(b'":')
        if 2 * markup + kinds.count(b"p") > 0.07 * len(kinds):
            return Shape.CODE
        # In prose, many words are followed by a plain space and another word, or end a sentence.
        enough = 0.35 * self.words()
        plain = kinds.count(b"wgw")
        if plain < enough:
            plain += kinds.count(b"weg") + kinds.count(b"wen")
        return Shape.PROSE if plain >= enough else Shape.CODE

    def has_cells(self) -> bool:
        """Is this numbers, or values between brackets, bars or quotes?"""
        return self.shape() is Shape.NUMBERS or len(self.folded.translate(None, _NOT_CELL_EDGES)) >= 2

    def has_lists(self) -> bool:
        return b"," in self.folded or b"|" in self.folded

    def has_rows(self) -> bool:
        """Does a line or a list end now and then, though not after every value?"""
        ends = max(self.folded.count(b"\n"), self.folded.count(b"]"))
        return 1 <= ends <= self.words() // 6
