"""Turns text of any script into bytes in which case, accents and Unicode composition no longer show."""

import codecs
import string
import unicodedata
import zlib

# In folded text, bytes above this one are letters of other scripts, and it ends a word in a script without spaces.
WORD_BREAK = 0x80
_IDEOGRAPHS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "YI ")
_UNSPACED_ALPHABETS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_MAX_REMEMBERED = 8192
_STRETCH = 48

DIGITS = string.digits.encode()
SEPARATORS = bytes(byte for byte in range(WORD_BREAK + 1) if not bytes([byte]).isalnum())
LOWER = bytes(range(256)).lower()
# Lower case, with a space for each separator character.
SPACED = bytes(10 if byte == WORD_BREAK else 32 if byte in SEPARATORS else byte for byte in LOWER)


def _fold_letter(char: str) -> str:
    name, edge = unicodedata.name(char, ""), chr(WORD_BREAK)
    if name.startswith(_IDEOGRAPHS):
        # An ideograph is a word, and says about as much as three letters do.
        return edge + "".join(map(_letter, zlib.crc32(char.encode()).to_bytes(4)[:3])) + edge
    if name.startswith(_UNSPACED_ALPHABETS) and ord(char) % 4 == 0:
        # Ending a word at a quarter of the alphabet gives words of the usual length.
        return _letter(ord(char)) + edge
    return _letter(ord(char))


def _letter(code: int) -> str:
    return chr(WORD_BREAK + 1 + code % 127)


def _fold_part(char: str) -> str:
    category = unicodedata.category(char)
    if char.isascii():
        return char
    if category in ("Mn", "Me"):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(char))
    if category[0] in "LMN":
        return _fold_letter(char)
    if char > "\uffff" or "\u2600" <= char <= "\u27bf":
        return "**"  # an emoji counts as two characters
    if "\u2500" <= char <= "\u259f":
        return "|"  # box drawing
    return " " if char.isspace() else "," if char == "、" else "."


class _Folds(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        # Upper case first, so that a dotless i and its capital fold alike.
        parts = chr(code) if code < 128 else unicodedata.normalize("NFKD", chr(code)).upper().casefold()
        # A few ligatures stand for whole phrases.
        folded = self[code] = "".join(map(_fold_part, parts[:4]))
        return folded


_FOLDS = _Folds()


def _fold_stretch(error: UnicodeError) -> tuple[bytes, int]:
    """The encoder copies ASCII at C speed, and calls this for each stretch that starts with anything else."""
    assert isinstance(error, UnicodeEncodeError)
    stretch = error.object[error.start : error.end + _STRETCH]
    return stretch.translate(_FOLDS).encode("latin-1"), error.start + len(stretch)


codecs.register_error("unstuck.fold", _fold_stretch)


def fold(text: str) -> bytes:
    """ASCII stays as it is, for `LOWER` or `SPACED` to finish."""
    return text.encode("ascii", "unstuck.fold")
