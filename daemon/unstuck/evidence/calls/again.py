"""Compares a result with the last that the very same call got."""

import re
from array import array
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from ..seen import without_digits
from .call import CallSummary, ResultSummary, Role

_KEPT_CALLS = 16
_SCREEN_LINES = range(5, 200)
_NUMBER = re.compile(rb"\d{1,9}")


class _Last(NamedTuple):
    result: ResultSummary
    shape: int
    counter: int  # the numbers in the first and last line, summed
    lines: Sequence[int]  # known once the call has had two results
    counts_down: bool = True  # its countdown has never risen
    rose: bool = False  # `counter` has, while nothing but numbers changed
    fell: bool = False


class Comparison(NamedTuple):
    gist: int  # the last result's, if this one differs only in noise
    moved: bool = False
    only_numbers_moved: bool = False  # and none at its ends fell, as a count of what is left does
    counted_down: bool = False
    other_ids: bool = False  # it is the same only if ids and counters are noise
    wanders: bool = False  # only numbers moved, and they have gone both up and down


class LastResults:
    def __init__(self) -> None:
        self._last: dict[int, _Last] = {}

    def compare(self, request: CallSummary, result: ResultSummary, quiet: bytes) -> Comparison:
        """`quiet` is the result's text without noise."""
        quiet = quiet.strip()
        ends = quiet[: quiet.find(b"\n") + 1][:200] + quiet[quiet.rfind(b"\n") + 1 :][-200:]
        shape, counter = without_digits(quiet), sum(map(int, _NUMBER.findall(ends)))
        last = self._last.pop(request.key, None)
        if len(self._last) == _KEPT_CALLS:
            del self._last[next(iter(self._last))]
        if last is None:
            self._last[request.key] = _Last(result, shape, counter, ())
            return Comparison(result.gist)
        before, lines, gist = last.result, last.lines, result.gist
        if gist != before.gist and quiet.count(b"\n") + 1 in _SCREEN_LINES:
            lines = array("I", map(crc32, quiet.split(b"\n")))
            counts_reads = request.role is Role.READ and (shape, counter) == (last.shape, last.counter + 1)
            if counts_reads or _only_scrolled(last.lines, lines):
                gist = before.gist
        then, now = before.countdown or 0, result.countdown or 0
        counts_down = last.counts_down and now <= then
        rose = shape == last.shape and (last.rose or counter > last.counter)
        fell = shape == last.shape and (last.fell or counter < last.counter)
        kept = result._replace(gist=gist)
        self._last[request.key] = _Last(kept, shape, counter, lines, counts_down, rose, fell)
        only_numbers = gist != before.gist and shape == last.shape
        return Comparison(
            gist,
            moved=result.exact != before.exact,
            only_numbers_moved=only_numbers and counter >= last.counter,
            counted_down=counts_down and 0 < now < then,
            other_ids=gist == before.gist and result.with_ids != before.with_ids,
            wanders=only_numbers and rose and fell,
        )


def _only_scrolled(before: Sequence[int], lines: Sequence[int]) -> bool:
    """A screen with no new line, bar a first one cut short, has scrolled. A list that grew has not."""
    known = set(before)
    cut_short = len(before) > 1 and lines[1] != before[1]
    return len(before) == len(lines) and known.issuperset(lines[cut_short:])
