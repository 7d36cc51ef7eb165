"""Reads the words of text that reuses its phrases, to tell whether it still gets anywhere."""

from collections import deque
from itertools import takewhile
from typing import NamedTuple

from .block import Block
from .folding import SPACED
from .sketch import Phrases

_QUIET_BLOCKS = 4
_QUIET_ROUNDS = 3
_STEADY = 1.5
_LATELY_BLOCKS = 6
_MAX_QUIET_BLOCKS = 48
_MAX_HASHES = 1024
_FEW_WORDS = 8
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
        self._lately: deque[set[int]] = deque(maxlen=_LATELY_BLOCKS)
        self._lines: set[int] = set()
        self._open_word = b""
        self._readings: deque[_Reading] = deque(maxlen=_MAX_QUIET_BLOCKS)

    def skip(self) -> None:
        if self._readings:
            self._readings.clear()

    def read(self, block: Block, phrases: Phrases) -> float:
        """Return the share of the block's words that the last few blocks did not use."""
        for kept in (self._vocabulary, self._lines):
            if len(kept) > _MAX_HASHES:
                kept.clear()
        spaced = self._open_word + block.folded.translate(SPACED)
        words = spaced.split()
        self._open_word = words.pop()[-32:] if words and not spaced[-1:].isspace() else b""
        hashes = set(map(hash, words))
        fresh = hashes.difference(*self._lately)
        self._lately.appendleft(hashes)
        known = len(self._vocabulary)
        self._vocabulary |= hashes
        new_words = len(self._vocabulary) - known

        lines = [line for line in block.folded.split(b"\n")[1:-1] if len(line) >= _MIN_CASE_BYTES]
        known = len(self._lines)
        self._lines.update(map(hash, lines))
        repeats_line = len(self._lines) - known < len(lines)
        count = phrases.new + len(phrases.lags)
        shared = list(map(_shared_ends, lines, lines[1:]))
        self._readings.append(
            _Reading(len(words), new_words, count, _copy_lag(phrases), len(shared), sum(shared), repeats_line)
        )
        return len(fresh) / max(len(words), 1)

    def has_few_words(self) -> bool:
        return len(self._vocabulary) < _FEW_WORDS

    def has_stalled(self) -> bool:
        readings = list(self._readings)
        if len(readings) < _QUIET_BLOCKS:
            return False
        last = readings[-_QUIET_BLOCKS:]
        if sum(each.new_words for each in last) > self._new_word_share * sum(each.words for each in last):
            return False
        lags = sorted(each.lag for each in last)
        if _is_steady(lags[:-1]) or _is_steady(lags[1:]):
            # The text goes round in a fixed order. A chain or a template then needs just one new word a round.
            quiet = takewhile(lambda each: not each.new_words, reversed(readings))
            needed = max(_QUIET_ROUNDS * lags[-2], sum(each.phrases for each in last))
            if sum(each.phrases for each in quiet) < needed:
                return False
        return not _enumerates(readings[-2 * _QUIET_BLOCKS :])


def _is_steady(lags: list[int]) -> bool:
    return 0 < lags[-1] <= _STEADY * lags[0]


def _enumerates(readings: list[_Reading]) -> bool:
    """Going through cases needs no new word: each line is the last with one part changed, and none comes twice."""
    cases = sum(each.cases for each in readings)
    return sum(each.shared for each in readings) > _SHARED_WITH_LAST_CASE * cases and not any(
        each.repeats_line for each in readings
    )


def _shared_ends(one: bytes, other: bytes) -> float:
    """The share of a line that starts or ends as the other line does."""
    size = min(len(one), len(other))
    heads = int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])
    tails = int.from_bytes(one[-size:], "little") ^ int.from_bytes(other[-size:], "little")
    return min(1, 2 - (heads.bit_length() + tails.bit_length()) / 8 / size)


def _copy_lag(phrases: Phrases) -> int:
    """How many phrases back lies the furthest text that this block copies from, or 0 if it copies none."""
    lags = sorted(phrases.lags, reverse=True)
    for lag, third in zip(lags, lags[2:], strict=False):
        if lag - third <= 2:
            return (lag + 1) // 2
    return 0
