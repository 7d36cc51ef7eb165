"""The circling rule: for a long stretch the text rewords itself, and brings almost no new word.

Phrases are cheap to follow, so they raise the suspicion. Words are dear, so they are read only under suspicion,
and have the last say: a template that is filled with new names, or a chain that gains a link, brings new words.
"""

from statistics import median_low
from typing import NamedTuple

from .block import Block, Shape
from .limits import Finding, Limits
from .progress import Progress
from .sketch import Phrases


class _Shares(NamedTuple):
    new_phrases: float  # fewer than this is evidence
    fresh_words: float  # so is fewer than this, counting any word that the last few blocks did not use
    new_words: float  # more than this is progress, whatever the evidence
    digits: float  # with more than this, sentences carry values, as moves and measurements do


_SHARES = {
    "cautious": _Shares(0.45, 0.04, 0.005, 0.04),
    "balanced": _Shares(0.6, 0.08, 0.006, 0.04),
    "eager": _Shares(0.8, 0.12, 0.04, 0.1),
}
_SUSPECT_SHARE = 0.85
_NEW_PHRASES_IN_CODE = 0.15
_RECENT_LAG = 120
_CHARS_PER_WORD = 6
# Evidence is counted in blocks that hold nothing new at all.
_READ_WORDS_FROM = 0.25
_MAX_SUSPICION = 4
# Text that has shown progress for this many blocks is read only now and then, which keeps its cost down.
_PATIENCE = 96
_READ, _REST = 24, 120


class Circling:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._shares = _SHARES[limits.settings.sensitivity]
        self._needed = limits.settings.circling_words * limits.scale * _CHARS_PER_WORD / 512
        self._progress = Progress(self._shares.new_words)
        self._suspicion = self._evidence = 0.0
        self._suspect_offset = self._offset = 0
        self._suspect_blocks = 0

    def feed(self, block: Block, phrases: Phrases) -> Finding | None:
        count = phrases.new + len(phrases.lags)
        # A phrase's first return may be a re-check, so it is half new.
        news = (phrases.new + phrases.second / 2) / count if count else _SUSPECT_SHARE
        self._suspicion = min(self._suspicion + 1 - news / _SUSPECT_SHARE, _MAX_SUSPICION)
        if self._suspicion <= 0:
            self._suspicion = 0
            self._suspect_offset = block.end
        if self._suspicion < _READ_WORDS_FROM or self._is_resting():
            self._progress.skip()
            self._evidence = 0
            return None
        gain = self._weigh(block, phrases, news)
        if self._evidence <= 0:
            self._offset = max(self._suspect_offset, block.start - 6 * 512)
        self._evidence = max(0, min(self._evidence + gain, 1.5 * self._needed))
        if self._evidence < self._needed or gain <= 0 or not self._progress.has_stalled():
            return None
        chars = block.end - self._offset
        if self._progress.has_few_words() and self._limits.asked_for_cells(chars / _CHARS_PER_WORD, chars):
            return None
        reason = f"The last {chars} characters kept rewording the same points, with almost no new word."
        return Finding("circling", reason, self._offset)

    def _is_resting(self) -> bool:
        self._suspect_blocks += 1
        overdue = self._suspect_blocks - _PATIENCE
        return overdue > 0 and overdue % (_READ + _REST) >= _READ

    def _weigh(self, block: Block, phrases: Phrases, news: float) -> float:
        """Return 1 for a block with nothing new, and less than 0 for one that speaks against a loop."""
        shares, shape = self._shares, block.shape()
        is_prose = shape is Shape.PROSE and block.digit_share() <= shares.digits
        if shape is Shape.NUMBERS or not (is_prose or news < _NEW_PHRASES_IN_CODE):
            self._progress.skip()
            return -news
        fresh_words = self._progress.read(block, phrases)
        if not is_prose:
            return (_NEW_PHRASES_IN_CODE - news) / shares.new_phrases
        gain = max(1 - news / shares.new_phrases, 1 - fresh_words / shares.fresh_words)
        if gain > 0 and phrases.lags:
            # Going over something from long ago is more often a check than a loop.
            gain *= min(1, _RECENT_LAG / median_low(phrases.lags))
        return gain
