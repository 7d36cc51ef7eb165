import string

from ...evidence.text.block import Block
from ..examples import Example, says, word
from ..rule import Answer, Feed, Threshold
from . import StreamRule

_JOINERS = b"/_&"
# Between digits these are decimal points and signs, as in a drawing's coordinates.
_JOINERS_OF_WORDS = _JOINERS + b".-"
_NAME_BYTES = _JOINERS_OF_WORDS + b"=?%@~#" + (string.ascii_letters + string.digits).encode()
_BREAKS = bytes(97 if byte in _NAME_BYTES else 32 for byte in range(256))
_MAX_PART_CHARS = 48
# Encoded data is in mixed case, and holds a joiner every 32 characters or so by chance.
_MAX_MIXED_CASE_PART_CHARS = 22
_UPPER = string.ascii_uppercase.encode()
_PARTS = bytes.maketrans(_JOINERS_OF_WORDS, b" " * len(_JOINERS_OF_WORDS))
# A name stutters when it is this long and only repeats a few words. One may be a test's input.
_STUTTER_CHARS = 200
_STUTTER_PARTS = 24
_STUTTER_WORDS = 4
_STUTTERS = 6


class RunawayArgument(StreamRule):
    """A path or name in a tool call passed {runaway_chars} characters, or name after name stuttered."""

    kind, rank, inputs = "runaway_argument", 2, Feed.BLOCK
    channel = "tool_args"
    catches = Example("An endless path", lambda n: says(f"/{word(n)}" * 3, "tool_args"))
    leaves = Example("Lists of paths", lambda n: says(f"src/{word(n)}/{word(-n)}.py ", "tool_args"))
    runaway_chars = Threshold(4096, ge=512, le=100_000_000)  # no common system takes a longer path

    def clear(self) -> None:
        self._needed = self.runaway_chars * self.limits.caution
        self._stutters_needed = _STUTTERS * self.limits.caution
        self._offset = self._first_stutter = 0
        self._parts = self._capitals = self._stutters = 0

    def see(self, block: Block) -> Answer:
        folded = block.folded
        last_break = folded.translate(_BREAKS).rfind(b" ")
        if last_break >= 0 or not block.letters:
            self._offset = max(block.start, block.end - (len(folded) - last_break - 1))
            self._parts = self._capitals = 0
            return self._count_stutter() if _stutters(folded[last_break + 1 :]) else None
        joiners = _JOINERS if block.digit_share() > 0.75 else _JOINERS_OF_WORDS
        self._parts += len(folded) - len(folded.translate(None, joiners))
        self._capitals += len(folded) - len(folded.translate(None, _UPPER))
        chars = block.end - self._offset
        part_chars = _MAX_MIXED_CASE_PART_CHARS if self._capitals > chars / 5 else _MAX_PART_CHARS
        if chars < self._needed or self._parts * part_chars < chars:
            return None
        reason = f"One path or name in a tool call grew to {chars} characters, in over {self._parts} parts."
        return self.found(reason, self._offset)

    def _count_stutter(self) -> Answer:
        self._first_stutter = self._first_stutter or self._offset
        self._stutters += 1
        if self._stutters < self._stutters_needed:
            return None
        reason = f"At least {self._stutters} names in a tool call grew long by repeating their own parts."
        return self.found(reason, self._first_stutter)


def _stutters(name: bytes) -> bool:
    if len(name) < _STUTTER_CHARS:
        return False
    parts = name.translate(_PARTS).split()[1:-1]
    words = set(parts[-_STUTTER_PARTS:])
    return len(parts) >= _STUTTER_PARTS and len(words) <= _STUTTER_WORDS and all(map(bytes.isalpha, words))
