from ...evidence.text.block import Block, Shape
from ...evidence.text.cycles import Cycle
from ...evidence.text.windows import Recurring
from ..examples import Example, says, word
from ..rule import Answer, Feed
from ..text_excuses import CODE
from . import StreamRule

# A cycle this short is one value, not a statement.
_VALUE_WORDS = 4.5
_PART_OF_A_WORD = 0.75
_BLATANT_COPIES = 5
_WORDS_OF_A_MAP = 5


class Period(StreamRule):
    """One sequence of up to {window_words} words repeated for {matched_windows} times that many words.
    In a statement that is copied to the letter, punctuation counts as words."""

    kind, rank, inputs = "period", 3, Feed.CYCLE | Feed.WINDOW
    catches = Example("One sentence", lambda n: says("Wait, let me check the loader again. "))
    leaves = Example(
        "Sentences that move on", lambda n: says(f"Wait, let me check {word(n)} and {word(-n)}. ")
    )

    def clear(self) -> None:
        self._size = self.settings.window_words
        self._needed = self.settings.window_words * self.settings.matched_windows
        self._lag = self._end = self._since = self._first = 0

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
        is_blatant = self._is_blatant(cycle, block)
        if not is_blatant and (
            cycle.span < needed * (limits.caution if is_value else limits.scale) or copies < 2
        ):
            return None
        if limits.asked_for_copies(copies, chars):
            return None
        is_statement = is_blatant and not block.has_lists()
        is_data = block.shape() is Shape.NUMBERS or (is_value and block.has_cells() and not is_statement)
        if is_data and limits.allows_data(block, cycle.span, chars):
            return None
        is_code = limits.is_work and not is_value and block.shape() is Shape.CODE
        if is_code and (
            (cycle.span < needed * limits.scale * CODE.room and not is_blatant)
            or limits.asked_for_cells(copies, chars)
        ):
            return None
        if cycle.period < _PART_OF_A_WORD:
            reason = f"The same few characters repeated across {chars} characters."
        else:
            reason = _reason(f"about {_words(round(cycle.period))}", round(cycle.span))
        return self.found(reason, cycle.offset)

    def _is_blatant(self, cycle: Cycle, block: Block) -> bool:
        """A statement that is copied to the letter, over and over, is no work: its marks count as words, and
        it gets no extra room. Placeholder records and the rows of a map are meant to be equal."""
        tokens = cycle.span * (1 + block.marks() / block.words())
        return (
            cycle.is_verbatim
            and cycle.span >= _BLATANT_COPIES * cycle.period
            and tokens >= self._needed * self.limits.caution
            and block.distinct_words() >= max(2, min(cycle.period / 3, _WORDS_OF_A_MAP))
            and not block.has_records()
        )

    def see_windows(self, recurring: Recurring) -> Answer:
        """One sequence of up to `window_words` words repeats across `matched_windows` times as many."""
        size = self._size
        for end, first, _, _, lag in recurring.windows:
            if lag > size:
                continue
            if lag != self._lag or end != self._end + 1:
                self._lag, self._since, self._first = lag, end - size - lag, first
            self._end = end
            if end - self._since >= self._needed:
                return self.found(_reason(_words(lag), end - self._since), recurring.offset_of(self._first))
        return None


def _words(count: int) -> str:
    return "1 word" if count == 1 else f"{count} words"


def _reason(period: str, span: int) -> str:
    return f"One sequence of {period} repeated across {span} words."
