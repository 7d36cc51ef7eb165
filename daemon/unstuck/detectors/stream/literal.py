"""Runs the period and passage rules to the letter, word by word, when `literal_rules` is set."""

from unstuck_protocol import Settings

from .block import Block
from .limits import Finding
from .passage import LiteralPassages
from .period import LiteralPeriod
from .windows import Windows
from .words import Words


class LiteralRules:
    def __init__(self, settings: Settings) -> None:
        self._words = Words()
        self._windows = Windows(settings)
        self._rules: list[LiteralPeriod | LiteralPassages] = []
        if settings.detect_period:
            self._rules.append(LiteralPeriod(settings))
        if settings.detect_passage:
            self._rules.append(LiteralPassages(settings))

    def feed(self, block: Block, last: bool) -> Finding | None:
        for word, offset in self._words.read(block, last):
            if window := self._windows.add(word, offset):
                for rule in self._rules:
                    if finding := rule.add(window):
                        return finding
        return None
