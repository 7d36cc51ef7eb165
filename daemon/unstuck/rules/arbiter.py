"""Decides between rules that see the same repeating."""

from collections.abc import Iterable
from typing import TypeVar

from unstuck_protocol import Detection

from .rule import Answer, Claim, Rule

AnyRule = TypeVar("AnyRule", bound=Rule)
_STRENGTH = ("strong", "weak", "notice")


def arbitrate(answers: Iterable[tuple[AnyRule, Answer]]) -> tuple[AnyRule, Detection] | None:
    """The strongest kind of evidence wins, then the best rank. A claim holds back the rules ranked after it,
    so that a general rule never undercuts the thresholds of a specific one."""
    claims: list[tuple[int, int]] = []
    found = []
    for rule, answer in sorted((it for it in answers if it[1] is not None), key=lambda it: it[0].rank):
        detection = answer.found if isinstance(answer, Claim) else answer
        if detection and all(claim > (detection.onset.step, detection.onset.offset) for claim in claims):
            found.append((rule, detection))
        if isinstance(answer, Claim):
            claims.append(answer[:2])
    return min(found, key=lambda it: _STRENGTH.index(it[0].evidence), default=None)
