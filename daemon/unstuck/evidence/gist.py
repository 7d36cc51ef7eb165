"""What a text says, as a few hashes, so that two reports can be compared without keeping either."""

import re
import unicodedata
from dataclasses import dataclass
from hashlib import blake2b
from heapq import nsmallest
from zlib import crc32

from .words import replies

_END_CHARS = 8000
_MAX_WORDS = 64

_NUMBER = r"\d{1,12}(?:[.,]\d{1,9}){0,3}"
_DURATION = rf"(?:{_NUMBER} ?{replies.TIME_UNIT}(?![a-z]) ?){{1,4}}"
_COUNT = r" ?(?:#|no\.? |number |: |=)?\d{1,9}(?:(?: of | ?/ ?)\d{1,9})?\b(?!%|[.:]\d)"
ROUND_COUNTER = re.compile(
    rf"\b(?:{replies.ROUND}{_COUNT}|{replies.ROUND_OR_VERB}{_COUNT}(?! (?!at\b)[a-z])"
    rf"|\d{{1,9}}(?:st|nd|rd|th) (?:{replies.ROUND}|{replies.ROUND_OR_VERB}|time)\b)"
)
_INCIDENTALS = (
    # A time that is counted down or optimised is the news itself, so it is matched first and kept.
    rf"(?P<kept>{replies.TIME_AS_MEASURE}[^\d\n]{{1,16}}{_DURATION}|{_DURATION}(?:left|remaining|to go))",
    r"\d{4}[-/]\d\d[-/]\d\d(?:t(?=\d)|\b)|\d\d?/\d\d?/\d{4}\b",
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?:{replies.MONTH} \d\d?[a-z]{{0,2}},?|\d\d? {replies.MONTH}) \d{{4}}\b",
    ROUND_COUNTER.pattern,
    rf"{_NUMBER} (?:rounds|attempts|tries|retries|polls|times)\b",
    r"""(?:req|request|trace|ray|correlation)(?:[_ -]?id["':= ]{1,4}|_)(?=[a-z_-]{0,40}\d)[\w:-]{4,64}""",
    rf"{_DURATION}(?:ago|elapsed)?|\d\d? ?[ap]m\b",
)
_CLOCK = (
    r"(?<![\d.:a-su-z])\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?!\d)"
    r"(?: ?[ap]m\b)?(?:z\b| ?(?:utc|gmt)\b|[+-]\d\d:?\d\d)?"
)
_INCIDENTAL = re.compile(rf"\b(?:{'|'.join(_INCIDENTALS)})|{_CLOCK}")
# Scripts written without spaces give one word a character. Marks such as a tick can be the whole news.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"[{_UNSPACED}]|-?\d+(?:[.,]\d+)*%?|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])+"
    r"|[<>\u2190-\u21ff\u2300-\u23ff\u2580-\u27bf\u2b00-\u2bff\u3200-\u33ff\U0001f000-\U0001faff]"
)
_SENTENCE_END = re.compile(r"[.;!] |[。；！]")
_MEASURE = re.compile(
    rf"(?<![\d.,]){_NUMBER}(?: ?%| percent| ?/ ?\d+| (?:out )?of \d+"
    r"|(?: [a-z]{1,20}){0,3}? (?:fail|pass|error|warning|left|remain|to go|[a-z]{1,20}s (?:done|complete)))"
)
_CONTRACTIONS = (("can't", "can not"), ("cannot", "can not"), ("won't", "will not"), ("n't", " not"))
_PIECE = re.compile(r"\S{1,256}")
_CLITIC = re.compile(r"'(?:s|m|re|ve|d)\b")


def split_ends(text: str) -> tuple[str, str]:
    """The ends of a huge text, to be read, and its middle, to be compared to the letter."""
    middle = text[_END_CHARS:-_END_CHARS]
    return (f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}" if middle else text), middle


def fold(text: str) -> str:
    """`text` without differences of case, composition and apostrophes."""
    if not text.isascii():
        # Composing is quadratic in the length of a run of marks, so it goes piece by piece.
        text = _PIECE.sub(lambda piece: unicodedata.normalize("NFC", piece[0]), text)
    text = text.casefold().replace("’", "'")
    for short, long in _CONTRACTIONS:
        text = text.replace(short, long)
    return _CLITIC.sub("", text).replace("'ll", " will")


def drop_incidentals(folded: str) -> str:
    """`folded` without timestamps, durations, round counters and request ids."""
    return _INCIDENTAL.sub(lambda match: match["kept"] or " ", folded)


def split_words(folded: str) -> list[str]:
    return _WORD.findall(folded)


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _stem(word: str) -> str:
    return word[:5].removesuffix("s") if word.isalpha() else word


def _sample(words: set[str]) -> frozenset[int]:
    return frozenset(nsmallest(_MAX_WORDS, (crc32(word.encode()) for word in words)))


@dataclass(frozen=True, slots=True)
class Wording:
    key: int
    """Equal for texts that say the same. 0 for a text that says nothing."""
    topic: frozenset[int]
    """A sample of the words' stems."""
    numbers: frozenset[int]
    measures: int
    """The numbers that tell how far the work is, such as "40%" or "3 failures". 0 if there are none."""

    @classmethod
    def of(cls, text: str) -> "Wording":
        ends, middle = split_ends(text)
        folded = fold(ends)
        plain = drop_incidentals(folded)
        lines = [sorted(filter(None, map(_gist, _SENTENCE_END.split(line)))) for line in plain.splitlines()]
        gist = " ".join(sentence for line in lines for sentence in line)
        words = set(gist.split())
        numbers = {word for word in words if any(map(str.isdigit, word))}
        measures = " ".join(_MEASURE.findall(plain))
        # A text of only filler or only a time has nothing else to be told by.
        said = gist + middle.strip() or " ".join(split_words(folded))
        return cls(
            key=digest(said) if said else 0,
            topic=_sample({_stem(word) for word in words - numbers - replies.NO_TOPIC}),
            numbers=_sample(numbers),
            measures=digest(measures) if measures else 0,
        )


def _gist(sentence: str) -> str:
    return " ".join(word for word in split_words(sentence) if word not in replies.FILLER)


def clearly_same(a: Wording, b: Wording) -> bool:
    """Do both say the same, beyond doubt? Silence says nothing, so it is the same as nothing."""
    return a.key == b.key != 0
