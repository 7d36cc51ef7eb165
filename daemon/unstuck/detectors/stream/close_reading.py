"""Lets the costly rules read what they suspect, on a budget that keeps the cost per byte bounded."""

from .block import Block
from .circling import Circling
from .counter import Counter
from .limits import Finding, Limits
from .sketch import Sketch

# So many blocks may be read without a finding. After that, reading goes on in bursts with rests between.
_BUDGET = 160
_BURST = 24
_REST = 288


class CloseReading:
    def __init__(self, limits: Limits, sketch: Sketch) -> None:
        self._sketch = sketch
        self._rules: list[Counter | Circling] = []
        if limits.settings.detect_counter:
            self._rules.append(Counter(limits))
        if limits.settings.detect_circling:
            self._rules.append(Circling(limits))
        self._budget: float = _BUDGET
        self._resting = 0
        self.is_reading = False

    def feed(self, block: Block) -> Finding | None:
        if self._resting:
            self._resting -= 1
            return None
        self.is_reading = False
        for rule in self._rules:
            if rule.suspects(block, self._sketch):
                self.is_reading = True
                if finding := rule.read(block, self._sketch):
                    return finding
            elif rule.is_reading:
                rule.skip()
        if self.is_reading:
            self._spend()
        elif self._budget < _BUDGET:
            self._budget += _BURST / _REST
        return None

    def _spend(self) -> None:
        self._budget -= 1
        if self._budget <= 0:
            self._budget, self._resting = _BURST, _REST
            for rule in self._rules:
                rule.skip()
