from ...evidence.text.block import Block, Shape
from ...evidence.text.cycles import Cycle
from ...evidence.text.windows import Window
from ..examples import Example, says, word
from ..rule import Answer, Feed, Threshold
from . import StreamRule


class Passage(StreamRule):
    """A longer passage came {repeats} times, with nothing new in between."""

    kind, rank, inputs = "passage", 4, Feed.CYCLE | Feed.WINDOW
    catches = Example("One paragraph", lambda n: says(f"Then {word(n % 50)} meets {word(n % 50 + 99)}. "))
    leaves = Example(
        "A draft and its final copy", lambda n: says(f"Then {word(n % 200)} {word(n % 200 + 999)}. ")
    )
    repeats = Threshold(3)

    def clear(self) -> None:
        self._offsets: list[int] = []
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

    def see_window(self, window: Window) -> Answer:
        """`matched_windows` separate passages of `window_words` words each appear `repeats` times."""
        settings = self.settings
        just_reached = window.appearances >= self.repeats and window.counted_end == window.end
        if not just_reached or window.end < self._free_from or window.offset in self._offsets:
            return None
        self._offsets.append(window.offset)
        self._free_from = window.end + settings.window_words
        if len(self._offsets) < settings.matched_windows:
            return None
        passages = "A passage" if len(self._offsets) == 1 else f"Each of {len(self._offsets)} passages"
        reason = f"{passages} of {settings.window_words} words appeared {self.repeats} times."
        return self.found(reason, min(self._offsets))
