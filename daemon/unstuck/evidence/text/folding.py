"""Turns text of any script into bytes in which case, accents and Unicode composition no longer show."""

import codecs
import string
import unicodedata

# In folded text this byte parts words in a script without spaces, and those above it are non-Latin letters.
WORD_BREAK = 0x80
_IDEOGRAPHS = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "YI ")
_UNSPACED_ALPHABETS = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_MAX_REMEMBERED = 8192
_STRETCH = 24

DIGITS = string.digits.encode()
SEPARATORS = bytes(byte for byte in range(WORD_BREAK + 1) if not bytes([byte]).isalnum())
LOWER = bytes(range(256)).lower()
# Lower case, with a space for each separator character.
SPACED = bytes(10 if byte == WORD_BREAK else 32 if byte in SEPARATORS else byte for byte in LOWER)


def _fold_letter(char: str) -> str:
    name, edge = unicodedata.name(char, ""), chr(WORD_BREAK)
    if name.startswith(_IDEOGRAPHS):
        # An ideograph is a word, and says about as much as two letters do.
        return edge + "".join(map(_letter, divmod(ord(char), 127)))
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


def _fold_char(char: str) -> bytes:
    # Upper case first, so that a dotless i and its capital fold alike.
    parts = char if char.isascii() else unicodedata.normalize("NFKD", char).upper().casefold()
    # A few ligatures stand for whole phrases.
    return "".join(map(_fold_part, parts[:4])).encode("latin-1")


_FOLDS: dict[int, int | bytes] = {}


def _fold_stretch(error: UnicodeError) -> tuple[bytes, int]:
    """The encoder copies ASCII at C speed, and calls this where anything else starts."""
    assert isinstance(error, UnicodeEncodeError)
    text, start = error.object, error.start
    # A whole word of another script is seldom alone, but a dash or an accent is.
    stretch = text[start:] if error.end - start > 2 else text[start : start + _STRETCH]
    try:
        folded, size = codecs.charmap_encode(stretch, "strict", _FOLDS)
    except UnicodeEncodeError:
        folded, size = codecs.charmap_encode(stretch, "strict", _learn(stretch))
    return folded, start + size


def _learn(text: str) -> dict[int, int | bytes]:
    folds: dict[int, int | bytes] = {}
    for code in set(map(ord, text)):
        folded = _FOLDS.get(code) or _fold_char(chr(code))
        # The encoder is quicker with a number than with one byte.
        folds[code] = folded[0] if isinstance(folded, bytes) and len(folded) == 1 else folded
    if len(_FOLDS) > _MAX_REMEMBERED:
        _FOLDS.clear()
    _FOLDS.update(folds)
    return folds


codecs.register_error("unstuck.fold", _fold_stretch)


def fold(text: str) -> bytes:
    """ASCII stays as it is, for `LOWER` or `SPACED` to finish."""
    return text.encode("ascii", "unstuck.fold")
