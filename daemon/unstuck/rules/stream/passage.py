from ...evidence.text.block import Block, Shape
from ...evidence.text.cycles import Cycle
from ...evidence.text.returns import Returning
from ...evidence.text.windows import Recurring
from ..examples import Example, says, word
from ..rule import Answer, Feed, Threshold
from ..text_excuses import NEWS_BETWEEN, TEMPLATE
from . import StreamRule


class Passage(StreamRule):
    """A longer passage came {repeats} times, with nothing new in between. With new words in between,
    {matched_windows} such passages came three times as often."""

    kind, rank, inputs = "passage", 4, Feed.CYCLE | Feed.RETURN | Feed.WINDOW
    catches = Example("One paragraph", lambda n: says(f"Then {word(n % 50)} meets {word(n % 50 + 99)}. "))
    leaves = Example(
        "A draft and its final copy", lambda n: says(f"Then {word(n % 200)} {word(n % 200 + 999)}. ")
    )
    repeats = Threshold(3)

    def clear(self) -> None:
        self._offsets: dict[int, int] = {}  # by the word with which a passage first ended
        self._free_from = 0

    def see_cycle(self, cycle: Cycle, block: Block) -> Answer:
        if cycle.period <= self.settings.window_words:
            return None
        by_the_word = self.settings.literal_rules and block.has_word_breaks()
        return (None if by_the_word else self._judge(cycle, block)) or self.claim(cycle)

    def _judge(self, cycle: Cycle, block: Block) -> Answer:
        """Anything new between the copies ends a cycle, so a growing chain never gets here."""
        limits, settings = self.limits, self.settings
        last_copy = settings.window_words * settings.matched_windows * limits.scale
        if limits.is_work:
            last_copy = max(last_copy, cycle.period * limits.caution)
        copies = cycle.span / cycle.period
        if cycle.span < (self.repeats - 1) * cycle.period + last_copy:
            return None
        chars = block.end - cycle.offset
        if limits.asked_for_copies(copies, chars):
            return None
        if block.shape() is Shape.NUMBERS and limits.allows_data(block, cycle.span, chars):
            return None
        reason = (
            f"A passage of about {round(cycle.period)} words appeared {int(copies + 0.9)} times in a row"
            " with nothing new in between."
        )
        return self.found(reason, cycle.offset)

    def see_returns(self, passages: list[Returning], block: Block) -> Answer:
        limits, size = self.limits, self.settings.window_words
        usual = self.repeats * limits.caution
        often = [each for each in passages if each.appearances >= usual * NEWS_BETWEEN.room]
        windows = sum(each.windows if each.appearances >= usual * TEMPLATE.room else 1 for each in often)
        if windows < self.settings.matched_windows:
            return None
        copies, offset = min(each.appearances for each in often), min(each.offset for each in often)
        if limits.asked_for_copies(copies, block.end - offset):
            return None
        which = "A passage" if len(often) == 1 else f"Each of {len(often)} passages"
        return self.found(f"{which} of about {size} words or more appeared {copies} times.", offset)

    def see_windows(self, recurring: Recurring) -> Answer:
        """`matched_windows` separate passages of `window_words` words each appear `repeats` times."""
        size, repeats = self.settings.window_words, self.repeats
        for end, first, appearances, counted, _ in recurring.windows:
            if appearances < repeats or counted != end or end < self._free_from or first in self._offsets:
                continue
            self._offsets[first], self._free_from = recurring.offset_of(first), end + size
            if (count := len(self._offsets)) >= self.settings.matched_windows:
                passages = "A passage" if count == 1 else f"Each of {count} passages"
                reason = f"{passages} of {size} words appeared {repeats} times."
                return self.found(reason, min(self._offsets.values()))
        return None
