"""Repeating with an end that was named beforehand, by the user or by the model."""

from collections import Counter

from ..words import replies

_KEPT_CALLS = 64
_MISCOUNT = 3
_OPENING_CHARS = 200


class OnPurpose:
    def __init__(self) -> None:
        self._made: Counter[int] = Counter()
        self._count = self._total = 0
        self._counted_on = False

    def said(self, opening: str) -> None:
        """Notes a turn that counts on towards a fixed total, as in "Run 6 of 15"."""
        if found := replies.COUNT.search(opening, 0, _OPENING_CHARS):
            count, total = int(found[1]), int(found[2])
            self._counted_on = total == self._total and self._count < count <= total
            self._count = max(count, self._count) if total == self._total else count
            self._total = total

    def next_turn(self) -> None:
        self._counted_on = False

    def covers(self, key: int, times_asked: int) -> bool:
        """Is this call one of those announced?"""
        if times_asked:
            if key not in self._made and len(self._made) == _KEPT_CALLS:
                del self._made[next(iter(self._made))]
            self._made[key] += 1
        return self._counted_on or 0 < self._made[key] <= times_asked + _MISCOUNT
