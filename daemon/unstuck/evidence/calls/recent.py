"""The latest calls since a correction, and how far they repeat."""

from collections import deque

from .call import SeenCall

_KEPT_CALLS = 32


class RecentCalls:
    def __init__(self, max_period: int) -> None:
        self.calls: deque[SeenCall] = deque(maxlen=_KEPT_CALLS)
        # The last call that brought something new, and all since.
        self.stretch: deque[SeenCall] = deque(maxlen=_KEPT_CALLS)
        # For each period: how many calls in a row fit a cycle of that length, and the step of the first.
        self.cycles: dict[int, tuple[int, int]] = {}
        self._max_period = max_period

    def add(self, call: SeenCall) -> None:
        if call.progressed:
            self.stretch.clear()
        cycles = {}
        for period in () if call.progressed else range(1, min(self._max_period, len(self.calls)) + 1):
            before = self.calls[-period]
            if before.identity == call.identity:
                length, onset = self.cycles.get(period, (period, before.step))
                cycles[period] = length + 1, onset
        self.cycles = cycles
        self.calls.append(call)
        self.stretch.append(call)

    @property
    def lapped(self) -> bool:
        """Do the latest calls make two whole laps of an exact cycle?"""
        return any(length >= 2 * period for period, (length, _) in self.cycles.items())

    @property
    def cyclic(self) -> bool:
        """Is the whole stretch one exact cycle, which has come round within it?"""
        return any(period < len(self.stretch) <= length for period, (length, _) in self.cycles.items())
