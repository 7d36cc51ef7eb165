"""Lets the costly rules read what they suspect, on a budget that keeps the cost per byte bounded."""

from ..evidence.text.block import Block
from ..evidence.text.sketch import Sketch
from .rule import Answer
from .stream import Excused, StreamRule
from .text_excuses import MAX_EXCUSED_CHARS

# So many blocks may be read without a finding. After that, reading goes on in bursts with rests between.
_BUDGET = 160
_BURST = 24
_REST = 288


class CloseReading:
    def __init__(self, rules: list[StreamRule], sketch: Sketch) -> None:
        self._rules, self._sketch = rules, sketch
        self._budget: float = _BUDGET
        self._resting = self._blocks = 0
        # For each rule that excuses the text: since which character, and in which block it last did.
        self._excused: dict[StreamRule, tuple[int, int]] = {}
        self.is_reading = False

    def feed(self, block: Block, answers: list[tuple[StreamRule, Answer]]) -> None:
        if self._resting:
            self._resting -= 1
            return
        self.is_reading = False
        self._blocks += 1
        for rule in self._rules:
            if rule.suspects(block, self._sketch):
                self.is_reading = True
                answer = rule.see_echo(block, self._sketch)
                if answer := self._bound(rule, answer, block) if isinstance(answer, Excused) else answer:
                    answers.append((rule, answer))
            elif rule.is_reading:
                rule.skip()
        if self.is_reading:
            self._spend()
        elif self._budget < _BUDGET:
            self._budget += _BURST / _REST

    def _bound(self, rule: StreamRule, excuse: Excused, block: Block) -> Answer:
        """A rest makes the rules start again, but does not renew an excuse."""
        since, last = self._excused.get(rule, (block.start, 0))
        if self._blocks - last > _BURST:
            since = block.start
        self._excused[rule] = since, self._blocks
        return rule.found(excuse.reason, since) if block.end - since > MAX_EXCUSED_CHARS else None

    def _spend(self) -> None:
        self._budget -= 1
        if self._budget <= 0:
            self._budget, self._resting = _BURST, _REST
            for rule in self._rules:
                rule.skip()
