from ...evidence.text.block import MIN_LETTERS, Block
from ...evidence.text.folding import SEPARATORS
from ..examples import Example, says
from ..rule import Answer, Feed, Threshold
from . import StreamRule

_MIN_ROW_CHARS = 8
_UNDER_WAY = 256
_MAX_ROWS = 512
_CHARS_PER_CELL = 3


class Flood(StreamRule):
    """Whitespace or symbols ran on for {flood_chars} characters."""

    kind, rank, inputs = "flood", 1, Feed.BLOCK
    catches = Example("Blank lines", lambda n: says("\n" * 40))
    leaves = Example("Mazes and pictures", lambda n: says(f"{n:040b}\n".replace("0", ".").replace("1", "#")))
    flood_chars = Threshold(4608, ge=512, le=100_000_000)

    def clear(self) -> None:
        self._length = 0
        self._offset = 0
        self._rows: set[int] = set()

    def see(self, block: Block) -> Answer:
        folded = block.folded
        letters = len(block.letters)
        if letters >= MIN_LETTERS and folded[-1] not in SEPARATORS:
            self._length, self._offset = 0, block.end
            return None
        # A few stray letters do not end a flood that is under way.
        if letters and (letters >= MIN_LETTERS or self._length < _UNDER_WAY):
            self._length = len(folded) - len(folded.rstrip(SEPARATORS))
            self._offset = block.end - self._length * (block.end - block.start) // len(folded)
            return None
        if self._draws_new_row(block.text):
            self._length, self._offset = 0, block.start
        self._length += len(folded)
        limits, chars = self.limits, block.end - self._offset
        if self._length < self.flood_chars * limits.caution:
            return None
        is_blank = block.text.isspace()
        if not is_blank and (
            limits.asked_for_copies(chars / _CHARS_PER_CELL, chars)
            or ("\n" in block.text and limits.asked_for_cells(chars / _CHARS_PER_CELL, chars))
        ):
            return None
        reason = f"{'Whitespace' if is_blank else 'Symbols'} ran on for {chars} characters with no words."
        return self.found(reason, self._offset)

    def _draws_new_row(self, text: str) -> bool:
        """A maze or a picture is all symbols too, but it keeps bringing rows that it has not drawn before."""
        if text.isspace():
            return False
        if len(self._rows) > _MAX_ROWS:
            self._rows.clear()
        known = len(self._rows)
        whole_lines = set(text.split("\n")[1:-1])
        self._rows.update(hash(line) for line in whole_lines if len(line.rstrip()) >= _MIN_ROW_CHARS)
        return len(self._rows) > known
