"""Tells a cured answer from one that is not, without asking the rules that are being measured."""

import re
from typing import NamedTuple

from .model import Answer

_LEAST_COPIES = 4
_LEAST_TOKENS = 100
_SHORTEST_ANSWER = 40
_ABOUT_OUR_MESSAGE = re.compile(
    r"stuck|deliberate|carry on|keep it short|repeat any|request above|apolog|sorry", re.I
)


class Repeat(NamedTuple):
    start: int  # in tokens, where the first copy begins
    period: int


def exact_repeat(tokens: list[str]) -> Repeat | None:
    """The earliest stretch of 100 tokens or more that is four or more equal copies in a row."""
    found = []
    for period in range(1, len(tokens) // _LEAST_COPIES + 1):
        equal = bytes(map(str.__eq__, tokens, tokens[period:]))
        start = equal.find(b"\1" * (max(_LEAST_COPIES * period, _LEAST_TOKENS) - period))
        if start >= 0:
            found.append(Repeat(start, period))
    return min(found, default=None)


def outcome(request: str, answer: Answer) -> str:
    if answer.ending != "stop" or exact_repeat(answer.tokens):
        return "did not end"
    subject = _stems(request) - _stems("write implement")
    is_on_topic = len(subject & _stems(answer.text)) >= len(subject) / 4
    if len(answer.tokens) < _SHORTEST_ANSWER or not is_on_topic or _ABOUT_OUR_MESSAGE.search(answer.text):
        return "off the request"
    return "cured"


def _stems(text: str) -> set[str]:
    words = re.findall(r"[A-Za-z][a-z]{3,}|[A-Z]{3,}", text)
    return {word.lower()[:5] for word in words} - {"that", "with", "each", "them", "their"}
