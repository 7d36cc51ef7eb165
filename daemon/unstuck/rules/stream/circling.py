from ...evidence.text.block import Block, Shape
from ...evidence.text.phrases import Phrases
from ...evidence.text.progress import Progress
from ...evidence.text.sketch import Sketch
from ..examples import Example, says, word
from ..rule import Answer, Feed, Threshold
from . import Excused, StreamRule

# Each step is dearer than the last: echoes wake the rule, reused phrases raise the suspicion, and the words
# have the last say, since a filled template or a growing chain brings new ones.
_WAKING_ECHOES = 2
# Text that has woken the rule this often for nothing echoes by habit, and needs one echo more.
_HABIT = 12
# Suspicion and evidence are counted in blocks that hold nothing new at all.
_SUSPECT_SHARE = 0.85
_READ_WORDS_FROM = 0.25
_MAX_SUSPICION = 4
_AMPLE_EVIDENCE = 1.1
_SPARE_EVIDENCE = 1.5
_PACE_BLOCKS = 5

_NEW_PHRASES_IN_CODE = 0.15
# A small vocabulary counts in full only while fewer phrases than this are new.
_NEW_PHRASES_IN_REWORDING = 0.75
_RECENT_LAG = 75
_DIGITS_IN_MOVES = 0.02
_WORDS_PER_BLOCK = 85
_CHARS_PER_ITEM = 40
_LEAD_IN_CHARS = 3000
_STALE_BLOCKS = 8


class Circling(StreamRule):
    """About {circling_words} words reworded earlier ones, and almost no word was new."""

    kind, rank, inputs = "circling", 6, Feed.ECHO
    catches = Example(
        "Rewording", lambda n: says(f"Hm, {word(n * n % 1009 % 9)} may be why it {word(n**3 % 1013 % 7)}s. ")
    )
    leaves = Example(
        "Templates with new names", lambda n: says(f"We know that {word(n)} is kin to {word(n + 1)}. ")
    )
    circling_words = Threshold(600, ge=100, le=1_000_000)

    def clear(self) -> None:
        self._needed = self.circling_words * self.limits.scale / _WORDS_PER_BLOCK
        self._phrases = Phrases()
        self._progress = Progress(self.sensitivity.new_words)
        self._suspicion = self._evidence = self._pace = 0.0
        self._wakings = self._stale_blocks = self._waking_offset = self._offset = 0

    def suspects(self, block: Block, sketch: Sketch) -> bool:
        return self._suspicion > 0 or sketch.echoes.bit_count() >= _WAKING_ECHOES + (self._wakings > _HABIT)

    def skip(self) -> None:
        self.is_reading = False
        self._progress.skip()
        self._suspicion = self._evidence = self._stale_blocks = 0

    def see_echo(self, block: Block, sketch: Sketch) -> Answer | Excused:
        if not self.is_reading:
            self.is_reading, self._waking_offset = True, block.start
            self._wakings += 1
        phrases = self._phrases
        phrases.read(sketch)
        # A phrase's first return may be a re-check, so it is half new.
        news = (phrases.new + phrases.second / 2) / phrases.count if phrases.count else _SUSPECT_SHARE
        self._stale_blocks = self._stale_blocks + 1 if phrases.count and not phrases.new else 0
        self._suspicion = max(0, min(self._suspicion + 1 - news / _SUSPECT_SHARE, _MAX_SUSPICION))
        if self._suspicion < _READ_WORDS_FROM:
            self._progress.skip()
            self._evidence = 0
            return None
        gain = self._weigh(block, news)
        if self._evidence <= 0:
            self._offset = max(self._waking_offset, block.start - _LEAD_IN_CHARS)
        self._evidence = max(0, min(self._evidence + gain, _SPARE_EVIDENCE * self._needed))
        self._pace += (gain - self._pace) / _PACE_BLOCKS
        # The circling must still be going on, though the more there has been, the slower it may go.
        spare = (_SPARE_EVIDENCE - self._evidence / self._needed) / (_SPARE_EVIDENCE - _AMPLE_EVIDENCE)
        pace = self.sensitivity.pace * min(spare, 1)
        chars = block.end - self._offset
        if self._evidence >= self._needed and self._pace >= pace and self._has_stalled(chars):
            reason = f"The last {chars} characters kept rewording the same points, with almost no new word."
            return self.found(reason, self._offset)
        if self._stale_blocks >= _STALE_BLOCKS:
            return Excused("The text went on and on with no phrase that it had not used before.")
        return None

    def _has_stalled(self, chars: int) -> bool:
        progress = self._progress
        is_asked_for = progress.has_few_words() and self.limits.asked_for_copies(
            chars / _CHARS_PER_ITEM, chars
        )
        return not is_asked_for and progress.has_stalled()

    def _weigh(self, block: Block, news: float) -> float:
        """Return 1 for a block with nothing new, and less than 0 for one that speaks against a loop."""
        shares, shape, progress, lags = self.sensitivity, block.shape(), self._progress, self._phrases.lags
        if shape is Shape.NUMBERS or (shape is Shape.CODE and news >= _NEW_PHRASES_IN_CODE):
            progress.skip()
            return -news
        fresh_words = progress.read(block, self._phrases)
        if progress.has_few_words() and (shape is Shape.CODE or block.digit_share() > _DIGITS_IN_MOVES):
            return -news  # data, or a list of moves, may well repeat
        if shape is Shape.CODE:
            return (_NEW_PHRASES_IN_CODE - news) / shares.new_phrases
        reuse = min(1, (1 - news) / (1 - _NEW_PHRASES_IN_REWORDING))
        gain = max(1 - news / shares.new_phrases, min(1 - fresh_words / shares.fresh_words, reuse))
        if gain > 0 and lags:
            # Going over something from long ago is more often a check than a loop.
            gain *= min(1, _RECENT_LAG / lags[len(lags) // 2])
        return gain
