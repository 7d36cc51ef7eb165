"""Reads the words of text that reuses its phrases, to tell whether it still gets anywhere."""

from collections import deque
from itertools import takewhile
from typing import NamedTuple

from .block import Block
from .folding import DIGITS, SPACED
from .phrases import Phrases

_QUIET_BLOCKS = 4
_QUIET_ROUNDS = 3
_STEADY = 1.5
_LATELY_BLOCKS = 5
_LONGEST_WORD = 32
_COMPARED_LINES = 5
_MAX_QUIET_BLOCKS = 48
_MAX_HASHES = 1024
_FEW_WORDS = 20
_MIN_CASE_BYTES = 24
_SHARED_WITH_LAST_CASE = 0.55


class _Reading(NamedTuple):
    words: int
    new_words: int
    phrases: int
    lag: int
    cases: int  # lines that follow another line
    shared: float  # the sum of their likeness to it
    repeats_line: bool


class Progress:
    def __init__(self, new_word_share: float) -> None:
        self._new_word_share = new_word_share
        self._vocabulary: set[int] = set()
        self._latest: set[int] = set()
        self._earlier: set[int] = set()
        self._blocks = self._distinct_words = 0
        self._lines: set[int] = set()
        self._open_word = b""
        self._readings: deque[_Reading] = deque(maxlen=_MAX_QUIET_BLOCKS)

    def skip(self) -> None:
        self._readings.clear()

    def read(self, block: Block, phrases: Phrases) -> float:
        """Return the share of the block's words that the last few blocks did not use."""
        self._make_room()
        spaced = self._open_word + block.folded.translate(SPACED)
        words = spaced.split()
        self._open_word = words.pop()[-_LONGEST_WORD:] if words and not spaced[-1:].isspace() else b""
        distinct = set(words)
        self._distinct_words = len(distinct) - sum(map(bytes.isdigit, distinct))
        hashes = set(map(hash, distinct))
        unused = hashes - self._latest
        self._latest |= unused
        fresh = unused - self._earlier
        new_words = len(fresh - self._vocabulary)
        self._vocabulary |= fresh

        lines = [line for line in block.folded.split(b"\n")[1:-1] if len(line) >= _MIN_CASE_BYTES]
        known = len(self._lines)
        self._lines.update(map(hash, lines))
        repeats_line = len(self._lines) - known < len(lines)
        frames = [line.translate(None, DIGITS) for line in lines[:_COMPARED_LINES]]
        shared = list(map(_shared_ends, frames, frames[1:]))
        self._readings.append(
            _Reading(
                len(words),
                new_words,
                phrases.count,
                _copy_lag(phrases),
                len(shared),
                sum(shared),
                repeats_line,
            )
        )
        return len(fresh) / max(len(words), 1)

    def _make_room(self) -> None:
        self._blocks += 1
        if self._blocks % _LATELY_BLOCKS == 0:
            self._earlier, self._latest = self._latest, set()
        if len(self._vocabulary) > _MAX_HASHES:
            self._vocabulary = set()
        if len(self._lines) > _MAX_HASHES // 4:
            self._lines = set()

    def has_few_words(self) -> bool:
        return self._distinct_words < _FEW_WORDS

    def has_stalled(self) -> bool:
        readings = list(self._readings)
        if len(readings) < _QUIET_BLOCKS:
            return False
        last = readings[-_QUIET_BLOCKS:]
        if sum(each.new_words for each in last) > self._new_word_share * sum(each.words for each in last):
            return False
        lags = sorted(each.lag for each in last)
        if _is_steady(lags[:-1]) or _is_steady(lags[1:]):
            # The text goes round in a fixed order, like a chain or a template: one new word a round will do.
            quiet = takewhile(lambda each: not each.new_words, reversed(readings))
            needed = max(_QUIET_ROUNDS * lags[-2], sum(each.phrases for each in last))
            if sum(each.phrases for each in quiet) < needed:
                return False
        return not _enumerates(readings[-2 * _QUIET_BLOCKS :])


def _is_steady(lags: list[int]) -> bool:
    return 0 < lags[-1] <= _STEADY * lags[0]


def _enumerates(readings: list[_Reading]) -> bool:
    """A list of cases needs no new word: each line is the last with a part changed, and none recurs."""
    cases = sum(each.cases for each in readings)
    return sum(each.shared for each in readings) > _SHARED_WITH_LAST_CASE * cases and not any(
        each.repeats_line for each in readings
    )


def _shared_ends(one: bytes, other: bytes) -> float:
    """The share of a line that starts or ends as the other line does."""
    size = min(len(one), len(other))
    if not size:
        return 0
    heads = int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])
    tails = int.from_bytes(one[-size:], "little") ^ int.from_bytes(other[-size:], "little")
    return min(1, 2 - (heads.bit_length() + tails.bit_length()) / 8 / size)


def _copy_lag(phrases: Phrases) -> int:
    """How many phrases back lies the furthest text that this block copies from, or 0 if it copies none."""
    lags = phrases.lags
    return max((lag for lag, third in zip(lags, lags[2:], strict=False) if third - lag <= 1), default=0)
