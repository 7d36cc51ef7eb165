import re
import zlib

from ...evidence.text.block import Block, Shape
from ...evidence.text.folding import DIGITS
from ...evidence.text.sketch import Sketch
from ..examples import Example, says
from ..rule import Answer, Feed, Threshold
from ..text_excuses import ROWS
from . import Excused, StreamRule

_MAX_DIGITS = 18
_NUMBERS = re.compile(rb"([0-9]{1,%d})" % _MAX_DIGITS)
_SHORT_LINES_LETTERS = 128
_PROBE_LETTERS = 20
_WAKING_ECHOES = 2
_MAX_PLACES = 64
_MAX_SURPRISES = 6
_MIN_STEPS = 8
_PARAGRAPH_WORDS = 30
_ROW_END = re.compile(rb"[\n\]})>]")
_LONGEST_LINE_CHARS = 4096
# A number in a name makes each line about another thing, and a sentence does not end as a statement does.
_STATEMENT = re.compile(rb"[A-Za-z_][0-9]|[;{}]\r?\n")
_OF_A_TOTAL = re.compile(rb"(?<![0-9])([0-9]{1,6})(?: ?/ ?| (?:out )?of )([0-9]{1,6})(?![0-9])")


class Counter(StreamRule):
    """Text repeated for {counter_words} words, and only a counter in it moved."""

    kind, rank, inputs = "counter", 5, Feed.ECHO
    catches = Example(
        "Numbered tries", lambda n: says(f"Attempt {n}: I will now look at the loader again.\n")
    )
    leaves = Example("Calculations", lambda n: says(f"So the square of that one comes to {n * n} in all.\n"))
    counter_words = Threshold(500, ge=50, le=1_000_000)

    def clear(self) -> None:
        self._last_at: dict[int, int] = {}
        self._after: dict[int, int] = {}
        self._place = self._last_place = self._reorderings = 0
        self._open_number = b""
        self._counter = self._step = 0
        self._steps = self._words = 0
        self._offset = self._last_step_end = 0

    def suspects(self, block: Block, sketch: Sketch) -> bool:
        if self._steps:
            return True
        if (sketch.echoes & 0b1111).bit_count() >= _WAKING_ECHOES:
            return self.is_reading or block.digit_share() > 0
        if block.letters.isalpha():
            return False
        # In a short line, the number is part of every phrase.
        letters = block.letters[-_SHORT_LINES_LETTERS:].translate(None, DIGITS)
        return letters.find(letters[-_PROBE_LETTERS:]) < len(letters) - _PROBE_LETTERS

    def skip(self) -> None:
        self.is_reading = False
        self._steps = 0

    def see_echo(self, block: Block, sketch: Sketch) -> Answer | Excused:
        if not self.is_reading:
            self.is_reading = True
            self._forget_places()
            self._restart(block.start)
        steps = self._steps
        self._read_numbers(block)
        if self._steps:
            self._words += block.words()
        if self._steps > steps:
            self._last_step_end = block.end
            return self._judge(block)
        if block.end - self._last_step_end > _LONGEST_LINE_CHARS:
            self._restart(block.start)
        return None

    def _forget_places(self) -> None:
        self._last_at.clear()
        self._after.clear()

    def _restart(self, offset: int) -> None:
        self._steps = self._words = self._reorderings = 0
        self._offset = self._last_step_end = offset

    def _read_numbers(self, block: Block) -> None:
        letters = self._open_number + block.letters
        if letters.isalpha():
            self._place = zlib.crc32(letters, self._place)
            return
        closed = len(letters.rstrip(DIGITS))
        self._open_number = letters[closed:][-_MAX_DIGITS:]
        *parts, rest = _NUMBERS.split(letters[:closed])
        surprises = read = 0
        for between, digits in zip(parts[::2], parts[1::2], strict=True):
            if not self._expects(zlib.crc32(between, self._place), int(digits)):
                surprises += 1
                self._restart(block.start + (block.end - block.start) * read // closed)
            read += len(between) + len(digits)
            self._place = 0
            if surprises > _MAX_SURPRISES or len(self._last_at) > _MAX_PLACES:
                self._forget_places()
                break
        self._place = zlib.crc32(rest, self._place)

    def _expects(self, place: int, number: int) -> bool:
        """A number may stay as it was, or be one step on from the last counter or from its own past.
        Its `place` is the hash of the letters since the number before it."""
        self._reorderings += self._after.get(self._last_place, place) != place
        self._after[self._last_place], self._last_place = place, place
        last = self._last_at.get(place)
        self._last_at[place] = number
        if last == number:
            return True
        step, self._counter = number - self._counter, number
        if last is None:
            return False
        if step and step == self._step:
            self._steps += 1
        elif step and number - last != self._step:
            self._step = step if abs(step) < abs(number - last) else number - last
            return False
        return True

    def _judge(self, block: Block) -> Answer | Excused:
        limits, chars = self.limits, block.end - self._offset
        if self._words < self.counter_words * limits.scale or self._steps < _MIN_STEPS * limits.scale:
            return None
        if self._is_excused(block, chars):
            return Excused("The same text kept repeating, and little but a counter in it changed.")
        reason = f"The same text repeated {self._steps} times, and only a counter in it changed."
        return self.found(reason, self._offset)

    def _is_excused(self, block: Block, chars: int) -> bool:
        limits = self.limits
        if limits.asked_for_copies(self._steps, chars) or (limits.is_work and _nears_its_total(block)):
            return True
        if self._reorderings > self._steps / 8 and self._words < self._steps * _PARAGRAPH_WORDS:
            return True  # short lines that vary in no fixed order are a numbered list of answers
        if block.shape() is Shape.PROSE and not (limits.is_work and _STATEMENT.search(block.folded)):
            return False
        rows = ROWS.room if _ROW_END.search(block.folded) else 1
        allowance = limits.settings.data_chars * limits.scale * rows
        return chars < allowance or limits.asked_for_cells(self._steps, chars)


def _nears_its_total(block: Block) -> bool:
    """A count such as 12 of 600 is progress towards an end, until it passes that end or the end moves."""
    # The block's edges may cut a number.
    counts = [(int(done), int(total)) for done, total in _OF_A_TOTAL.findall(block.folded)[1:-1]]
    return len(counts) > 1 and counts[0][0] < counts[-1][0] <= counts[-1][1] == counts[0][1]
