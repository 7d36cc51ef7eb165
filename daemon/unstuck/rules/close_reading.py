"""Lets the costly rules read what they suspect, on a budget that keeps the cost per byte bounded."""

from ..evidence.text.block import Block
from ..evidence.text.sketch import Sketch
from .rule import Answer
from .stream import StreamRule

# So many blocks may be read without a finding. After that, reading goes on in bursts with rests between.
_BUDGET = 160
_BURST = 24
_REST = 288


class CloseReading:
    def __init__(self, rules: list[StreamRule], sketch: Sketch) -> None:
        self._rules, self._sketch = rules, sketch
        self._budget: float = _BUDGET
        self._resting = 0
        self.is_reading = False

    def feed(self, block: Block, answers: list[tuple[StreamRule, Answer]]) -> None:
        if self._resting:
            self._resting -= 1
            return
        self.is_reading = False
        for rule in self._rules:
            if rule.suspects(block, self._sketch):
                self.is_reading = True
                if answer := rule.see_echo(block, self._sketch):
                    answers.append((rule, answer))
            elif rule.is_reading:
                rule.skip()
        if self.is_reading:
            self._spend()
        elif self._budget < _BUDGET:
            self._budget += _BURST / _REST

    def _spend(self) -> None:
        self._budget -= 1
        if self._budget <= 0:
            self._budget, self._resting = _BURST, _REST
            for rule in self._rules:
                rule.skip()
