"""How far a loop inside one response really went. The rule that found it stopped reading there."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

# Scripts that are written without spaces count by the character, and so do long runs of signs.
_WORD = re.compile(r"(\d+)|[^\W\d\u0e00-\u0eff\u2e80-\ud7ff]{1,24}|\S|\s{8}")
_PHRASE_WORDS = 6
_MOST_PHRASES = 500_000
# Ordinary prose repeats some phrases too, but less than this share of its text.
_LEAST_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Repeat:
    """`text[start:end]` has been said before, first at `source`."""

    start: int
    end: int
    source: int


@dataclass(frozen=True, slots=True)
class TextLoop:
    repeats: list[Repeat]
    end: int

    @property
    def repeated_chars(self) -> int:
        return sum(repeat.end - repeat.start for repeat in self.repeats)


def measure_text_loop(text: str, onset: int, found_at: int) -> TextLoop:
    """The loop ends where the text stops repeating half as densely as it did when it was found."""
    found_at = min(found_at, len(text))
    repeats = [Repeat(max(it.start, onset), it.end, it.source) for it in _repeats(text) if it.end > onset]
    known = sum(min(it.end, found_at) - it.start for it in repeats if it.start < found_at)
    share = known / max(found_at - onset, 1)
    if share < _LEAST_SHARE / 2:
        # The rule saw a likeness that equal words do not show, so its word is taken.
        later = [Repeat(max(it.start, found_at), it.end, it.source) for it in repeats if it.end > found_at]
        repeats = [Repeat(onset, found_at, onset), *later]
    end, best, repeated = found_at, 0.0, 0
    for repeat in repeats:
        if repeat.end > found_at:
            repeated += repeat.end - max(repeat.start, found_at)
            lead = repeated - max(share / 2, _LEAST_SHARE) * (repeat.end - found_at)
            if lead > best:
                end, best = repeat.end, lead
    return TextLoop([Repeat(it.start, min(it.end, end), it.source) for it in repeats if it.start < end], end)


def _repeats(text: str) -> Iterator[Repeat]:
    """All numbers count as one word, so a counter repeats too."""
    first_seen: dict[int, int] = {}
    words: deque[str] = deque(maxlen=_PHRASE_WORDS)
    starts: deque[int] = deque(maxlen=_PHRASE_WORDS)
    start = end = source = 0
    for word in _WORD.finditer(text):
        words.append("0" if word[1] else word[0].lower())
        starts.append(word.start())
        phrase = hash(tuple(words))
        if phrase not in first_seen:
            if len(first_seen) >= _MOST_PHRASES:
                first_seen.clear()
            first_seen[phrase] = starts[0]
            continue
        if not end or starts[0] > end + 1:
            if end:
                yield Repeat(start, end, source)
            start, source = starts[0], first_seen[phrase]
        end = word.end()
    if end:
        yield Repeat(start, end, source)
