"""Counts the long passages that come back word for word, with other text between them."""

from dataclasses import dataclass

from .block import Block
from .sketch import Sketch, shared_end, shared_start

_PROBE = 12
# Samples only estimate words, so a passage may measure this much shorter than it is.
_MEASURING_ERROR = 0.72
# The words beside a passage may agree by chance.
_EDGE = 8
_LONGEST = 2048
_MAX_PASSAGES = 12
_WORTH_FOLLOWING = 3  # appearances
_LONGEST_ROUND = 4096
_FIRST_LOOK = 4  # in windows, as is the next
_SHORTEST_DOZE = 2
_LOOKS = 16
_LONGEST_DOZE = 700


@dataclass(slots=True)
class Returning:
    core: bytes
    length: int  # in samples
    windows: int
    offset: int
    appearances: int
    # Where the last two appearances ended, in samples.
    end: int
    previous_end: int


class Returns:
    def __init__(self, sketch: Sketch, window_words: int) -> None:
        self._sketch, self._window_words = sketch, window_words
        self._stride = max(window_words // 2, _PROBE)
        self._passages: list[Returning] = []
        self._counted = self._probed = self._alert_until = 0
        self.next_look = _FIRST_LOOK * window_words  # `follow` need not be called before this many samples

    def follow(self, block: Block) -> list[Returning]:
        """Return the passages that took part in the round that ends here, if one has just come back."""
        sketch = self._sketch
        if sketch.total > self._alert_until:
            self._passages = [each for each in self._passages if each.end > sketch.total - 2 * _LONGEST_ROUND]
            self._probed = max(self._probed, sketch.total - self._stride)
        self._count()
        counted, self._counted = self._counted, sketch.total
        while self._probed + _PROBE <= sketch.total and self._probe(block):
            pass
        # Until something long has come back, a look now and then will do: the first sighting counts back.
        if sketch.total > self._alert_until:
            doze = max(sketch.total // _LOOKS, _SHORTEST_DOZE * self._window_words)
            self.next_look = sketch.total + min(doze, _LONGEST_DOZE)
        since = min((each.previous_end for each in self._passages if each.end > counted), default=None)
        return [] if since is None else [each for each in self._passages if each.end >= since]

    def _count(self) -> None:
        samples, first = self._sketch.samples, self._sketch.total - len(self._sketch.samples)
        for passage in self._passages:
            size = len(passage.core)
            while (
                at := samples.find(passage.core, max(passage.end, self._counted - size, first) - first)
            ) >= 0:
                passage.appearances += 1
                passage.previous_end, passage.end = passage.end, first + at + size

    def _probe(self, block: Block) -> bool:
        """Looks for an earlier copy of the text at `_probed`, and moves on. False if it must wait."""
        sketch = self._sketch
        samples, first = sketch.samples, sketch.total - len(sketch.samples)
        at = max(self._probed - first, 0)
        found = samples.rfind(samples[at : at + _PROBE], max(at - _LONGEST_ROUND, 0), at)
        if found < 0 or self._is_short(found, at):
            self._probed = first + at + self._stride
            return True
        lag = at - found
        reach = min(lag, _LONGEST)
        back = shared_end(samples[max(found - reach, 0) : found], samples[at - reach : at])
        ahead = shared_start(samples[found : found + reach], samples[at : at + reach])
        length, is_open = back + ahead, at + ahead == len(samples)
        if length >= reach:  # nothing stands between the copies, so this is a cycle
            self._probed = first + at + ahead
            return not is_open
        if is_open:
            self._probed, self._alert_until = (
                sketch.total - _PROBE,
                max(self._alert_until, sketch.total + lag),
            )
            return False
        self._probed = first + at + ahead
        windows = length * block.words() / max(sketch.added, 1) / self._window_words
        if windows >= _MEASURING_ERROR and length > 2 * _EDGE + _PROBE:
            self._alert_until = sketch.total + 2 * lag
            self._note(at - back, length, lag, int(windows / _MEASURING_ERROR))
        return True

    def _is_short(self, found: int, at: int) -> bool:
        samples, side = self._sketch.samples, self._stride // 2
        ahead = samples[at : at + side]
        return (
            not samples.startswith(ahead, found) and samples[found - side : found] != samples[at - side : at]
        )

    def _note(self, start: int, length: int, lag: int, windows: int) -> None:
        sketch = self._sketch
        samples = sketch.samples
        text = bytes(samples[start : start + length])
        core = text[_EDGE:-_EDGE]
        if samples.count(core) < _WORTH_FOLLOWING:
            return
        known = [each for each in self._passages if each.core in text or core in each.core]
        if any(length < each.length + _EDGE for each in known):
            return
        # A passage that takes in the new words beside it is a chain that grows, and starts its count again.
        end = sketch.total - len(samples) + samples.rfind(core) + len(core)
        offset = sketch.offset(len(samples) - samples.find(core) + _EDGE)
        others = sorted((each for each in self._passages if each not in known), key=lambda each: -each.end)
        passage = Returning(core, length, windows, offset, samples.count(core), end, end - lag)
        self._passages = [passage, *others[: _MAX_PASSAGES - 1]]
