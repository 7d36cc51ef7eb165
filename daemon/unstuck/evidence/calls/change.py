"""Tells a batch from tinkering, when different calls get the same answer.

A batch keeps the call and swaps its target. Tinkering keeps the target and adds, drops or rewords the rest.
"""

from collections.abc import Sequence

from .call import CallSummary, Change, ResultSummary, Role

_ALIKE = 0.4
_ALIKE_BRIEF = 0.25


def same_answer(request: CallSummary, result: ResultSummary, other: ResultSummary) -> bool:
    return result.gist == other.gist or (request.role is Role.DELEGATE and result.empty and other.empty)


def compare(
    request: CallSummary, result: ResultSummary, words: Sequence[int], earlier: list[Sequence[int]]
) -> Change:
    """`earlier` holds the words of the latest calls to this tool that got the same answer, oldest first."""
    if not words or not earlier or not earlier[-1]:
        return Change.FRESH
    mine, last = set(words), set(earlier[-1])
    before_last = set().union(*earlier[:-1])
    untried = mine - last - before_last
    dropped = last - mine
    likeness = len(mine & last) / len(mine | last)
    if request.role is Role.DELEGATE:
        # A rewording also drops words that had stood for a while; a batch drops only its last target.
        if untried and (not result.fruitless or dropped.isdisjoint(before_last)):
            return Change.TARGET
        return Change.TWEAK if likeness >= _ALIKE_BRIEF or not untried else Change.FRESH
    if (untried and dropped) or (len(words) == len(earlier[-1]) and words != earlier[-1]):
        return Change.TARGET
    if likeness >= _ALIKE and (request.role in (Role.LOOK, Role.SEARCH) or not dropped or mine <= last):
        return Change.TWEAK
    return Change.FRESH
