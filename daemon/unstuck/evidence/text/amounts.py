"""How much repetition the user asked for. Only two numbers are kept of the instruction."""

import math
import re
from typing import NamedTuple

from ..sentences import sentences_outside_code
from ..words import instructions

_READ_CHARS = 2000
_NUMBER = r"(?<![\d.,])\d{1,3}(?:,\d{3}|\d{0,3})(?!\d)"
# An amount stands alone, or as a side of a grid. The numbers in a version, an id or an address do not.
_AMOUNTS = re.compile(rf"(?:(?<![!-'*-Z^-~])|(?<=\d[x*]))({_NUMBER})(?![.:/-]\d|[a-wyzA-Z_])")
_COUNTS = re.compile(
    rf"({_NUMBER})(?:(?:[ -]\w{{1,20}}){{0,2}}?[ -]?(?:{instructions.UNITS})\b| ?[×次遍回行条个번줄])"
    rf"|\b(?:[01] ?(?:to|through|-|–|\.\.)|up to|down from) ?({_NUMBER})",
    re.IGNORECASE,
)


class Amounts(NamedTuple):
    copies: int = 0  # "200 times", "50 numbered lines", "from 1 to 300"
    cells: int = 0  # the most values that one sentence's amounts could describe, as in "64 by 64"


def read_amounts(instruction: str) -> Amounts:
    if len(instruction) > _READ_CHARS:
        instruction = f"{instruction[: _READ_CHARS // 2]}\n{instruction[-_READ_CHARS // 2 :]}"
    counts = [_value(before or after) for before, after in _COUNTS.findall(instruction)]
    sentences = sentences_outside_code(instruction)
    return Amounts(max(counts, default=0), max(*map(_cells, sentences), *counts, 0))


def _cells(sentence: str) -> int:
    """Multiplied over a whole pasted bug report, its numbers would excuse any loop."""
    largest = sorted(filter(None, map(_value, _AMOUNTS.findall(sentence))))[-3:]
    return math.prod(largest) if largest else 0


def _value(number: str) -> int:
    return int(number.replace(",", ""))
