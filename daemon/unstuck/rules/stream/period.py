from ...evidence.text.block import Block, Shape
from ...evidence.text.cycles import Cycle
from ...evidence.text.windows import Window
from ..examples import Example, says, word
from ..rule import Answer, Feed
from . import StreamRule

# A cycle this short is one value, not a statement.
_VALUE_WORDS = 4.5
_PART_OF_A_WORD = 0.75
_FOR_CODE = 2


class Period(StreamRule):
    """One sequence of up to {window_words} words repeated for {matched_windows} times that many words."""

    kind, rank, inputs = "period", 3, Feed.CYCLE | Feed.WINDOW
    catches = Example("One sentence", lambda n: says("Wait, let me check the loader again. "))
    leaves = Example(
        "Sentences that move on", lambda n: says(f"Wait, let me check {word(n)} and {word(-n)}. ")
    )

    def clear(self) -> None:
        self._size = self.settings.window_words
        self._needed = self.settings.window_words * self.settings.matched_windows
        self._lag = self._span = self._offset = 0

    def see_cycle(self, cycle: Cycle, block: Block) -> Answer:
        if cycle.period > self.settings.window_words:
            return None
        by_the_word = self.settings.literal_rules and block.has_word_breaks()
        return (None if by_the_word else self._judge(cycle, block)) or self.claim(cycle)

    def _judge(self, cycle: Cycle, block: Block) -> Answer:
        limits, settings = self.limits, self.settings
        needed = settings.window_words * settings.matched_windows
        copies, chars = cycle.span / cycle.period, block.end - cycle.offset
        is_value = cycle.period < _VALUE_WORDS
        if cycle.span < needed * (limits.caution if is_value else limits.scale) or copies < 2:
            return None
        if limits.asked_for_copies(copies, chars):
            return None
        is_data = block.shape() is Shape.NUMBERS or (is_value and block.has_cells())
        if is_data and limits.allows_data(block, cycle.span, chars):
            return None
        is_code = limits.is_work and not is_value and block.shape() is Shape.CODE
        if is_code and (
            cycle.span < needed * limits.scale * _FOR_CODE or limits.asked_for_cells(copies, chars)
        ):
            return None
        if cycle.period < _PART_OF_A_WORD:
            reason = f"The same few characters repeated across {chars} characters."
        else:
            reason = _reason(f"about {_words(round(cycle.period))}", round(cycle.span))
        return self.found(reason, cycle.offset)

    def see_window(self, window: Window) -> Answer:
        """One sequence of up to `window_words` words repeats across `matched_windows` times as many."""
        if not 0 < window.lag <= self._size:
            self._lag = 0
            return None
        if window.lag == self._lag:
            self._span += 1
        else:
            self._lag, self._span, self._offset = window.lag, self._size + window.lag, window.offset
        if self._span < self._needed:
            return None
        return self.found(_reason(_words(self._lag), self._span), self._offset)


def _words(count: int) -> str:
    return "1 word" if count == 1 else f"{count} words"


def _reason(period: str, span: int) -> str:
    return f"One sequence of {period} repeated across {span} words."
