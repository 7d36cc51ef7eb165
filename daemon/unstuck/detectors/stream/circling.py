"""The circling rule: for a long stretch the text reuses its own phrases, and brings almost no new word.

Phrases are cheap to follow, so they raise the suspicion. Words are dear, so they are read only under suspicion,
and have the last say: a template that is filled with new names, or a chain that gains a link, brings new words.
"""

from collections import deque

from .block import Block, Shape
from .folding import SPACED
from .limits import Finding, Limits
from .sketch import Phrases

# Suspicion grows while the share of new phrases stays under this, and shrinks while it is over.
_STALE_SHARE = {"cautious": 0.35, "balanced": 0.55, "eager": 0.7}
_STALE_SHARE_OF_CODE = 0.15
_NEW_WORD_SHARE = {"cautious": 0.005, "balanced": 0.01, "eager": 0.03}
_WORDS_PER_PHRASE = 5
_READ_WORDS_FROM = 0.25
_QUIET_BLOCKS = 4
_QUIET_ROUNDS = 3
_MAX_QUIET_BLOCKS = 48
_MAX_VOCABULARY = 1024
_MIN_VOCABULARY = 8
_PATIENCE = 32
_REST = 4


class Circling:
    def __init__(self, limits: Limits) -> None:
        settings = limits.settings
        self._limits = limits
        self._stale_share = _STALE_SHARE[settings.sensitivity]
        self._new_word_share = _NEW_WORD_SHARE[settings.sensitivity]
        self._needed = settings.circling_words * limits.scale / _WORDS_PER_PHRASE * _STALE_SHARE["balanced"]
        self._suspicion = 0.0
        self._offset = 0
        self._phrases = self._new_phrases = 0
        self._vocabulary: set[int] = set()
        self._open_word = b""
        # For each block whose words were read: its words, its new words, and the length of a round if it has one.
        self._read: deque[tuple[int, int, float]] = deque(maxlen=_MAX_QUIET_BLOCKS)
        self._resting = 0

    def feed(self, block: Block, phrases: Phrases) -> Finding | None:
        count = phrases.new + len(phrases.lags)
        news = phrases.new + phrases.second / 2
        gain = self._stale_share * count - news
        if gain > 0 and block.shape() is not Shape.PROSE:
            gain = (_STALE_SHARE_OF_CODE if block.shape() is Shape.CODE else 0) * count - news
        self._suspicion = min(self._suspicion + gain, 1.5 * self._needed)
        if self._suspicion <= 0:
            self._suspicion = self._phrases = self._new_phrases = 0
            self._offset = block.end
        else:
            self._phrases += count
            self._new_phrases += phrases.new
        if self._suspicion < _READ_WORDS_FROM * self._needed:
            if self._read:
                self._read.clear()
            return None
        self._read_words(block, phrases, count)
        if self._suspicion < self._needed or gain <= 0 or not self._is_quiet():
            return None
        return self._judge(block)

    def _read_words(self, block: Block, phrases: Phrases, count: int) -> None:
        spaced = self._open_word + block.folded.translate(SPACED)
        words = spaced.split()
        self._open_word = words.pop()[-32:] if words and not spaced[-1:].isspace() else b""
        known = len(self._vocabulary)
        self._vocabulary.update(map(hash, words))
        self._read.append((len(words), len(self._vocabulary) - known, _blocks_per_round(phrases.lags, count)))
        if len(self._vocabulary) > _MAX_VOCABULARY:
            self._vocabulary.clear()

    def _is_quiet(self) -> bool:
        if len(self._read) < _QUIET_BLOCKS:
            return False
        read = list(self._read)
        words, new_words, rounds = zip(*read[-_QUIET_BLOCKS:], strict=True)
        if sum(new_words) > self._new_word_share * sum(words):
            return False
        if sum(map(bool, rounds)) < _QUIET_BLOCKS / 2:
            return True
        blocks = max(_QUIET_BLOCKS, round(_QUIET_ROUNDS * max(rounds)))
        return len(read) >= blocks and not any(new for _, new, _ in read[-blocks:])

    def _judge(self, block: Block) -> Finding | None:
        limits, chars = self._limits, block.end - self._offset
        words = self._phrases * _WORDS_PER_PHRASE
        if len(self._vocabulary) < _MIN_VOCABULARY and limits.asked_for_cells(words, chars):
            return None
        share = round(100 - 100 * self._new_phrases / self._phrases)
        reason = f"Over the last {chars} characters, {share}% of the phrases had been used before and almost no word was new."
        return Finding("circling", reason, self._offset)


def _blocks_per_round(lags: list[int], count: int) -> float:
    """If most phrases last came equally long ago, the text goes round in a fixed order. If not, return 0."""
    if not lags:
        return 0
    lags = sorted(lags)
    low, middle, high = lags[len(lags) // 4], lags[len(lags) // 2], lags[len(lags) * 3 // 4]
    return middle / 2 / count if high - low <= middle / 4 + 2 else 0
