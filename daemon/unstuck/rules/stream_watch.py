"""Passes each block of one channel to the rules that are switched on."""

from collections import defaultdict
from functools import cache

from msgspec.structs import replace

from unstuck_protocol import Channel, Detection, Onset, Settings

from ..evidence.text.amounts import Amounts
from ..evidence.text.block import Block
from ..evidence.text.cycles import Cycles
from ..evidence.text.escapes import unescape
from ..evidence.text.returns import Returns
from ..evidence.text.sketch import Sketch
from ..evidence.text.windows import Windows
from .arbiter import arbitrate
from .close_reading import CloseReading
from .rule import Answer
from .stream import StreamRule
from .text_limits import TextLimits

# Escapes can shrink a block to a sixth, which is too little to judge: it waits for the next.
_MIN_CHARS = 240
# While nothing echoes, every block is still hashed, but the rules skip some. The longer the response,
# the less a block's delay matters.
_CHARS_PER_SKIP = 16 * 1024
_MAX_SKIP = 5
_LAST_TWO_BLOCKS = 0b1111


@cache
def _rules_for(channel: Channel) -> list[tuple[type[StreamRule], str, list[str | None]]]:
    """Each with the names of its setting and its inputs, which are slow to work out for every response."""
    rules = [rule for rule in StreamRule.ranked() if rule.channel in (None, channel)]
    return [(rule, f"detect_{rule.kind}", [feed.name for feed in rule.inputs]) for rule in rules]


class ChannelWatch:
    """One channel of one response."""

    def __init__(self, settings: Settings, channel: Channel, step: int, asked: Amounts) -> None:
        limits = TextLimits(settings, channel, asked)
        readers: defaultdict[str | None, list[StreamRule]] = defaultdict(list)
        for kind, switch, feeds in _rules_for(channel):
            if getattr(settings, switch):
                rule = kind(limits)
                for feed in feeds:
                    readers[feed].append(rule)
        self._channel, self._step = channel, step
        self.chars = self._judged_chars = self._blocks_to_skip = 0
        self._is_json = channel == "tool_args"
        self._open_escape = self._waiting = ""
        self._sketch = Sketch()
        self._cycles = Cycles(self._sketch)
        self._returns = Returns(self._sketch, settings.window_words)
        self._close_reading = CloseReading(readers["ECHO"], self._sketch)
        self._block_rules = readers["BLOCK"]
        self._cycle_rules = readers["CYCLE"]
        self._return_rules = readers["RETURN"]
        self._window_rules = readers["WINDOW"] if settings.literal_rules else []
        self._windows = Windows(settings) if self._window_rules else None

    def feed(self, text: str, last: bool = False) -> Detection | None:
        self.chars += len(text)
        if self._is_json:
            text, self._open_escape = unescape(self._open_escape + text)
            text, self._waiting = self._waiting + text, ""
            if len(text) < _MIN_CHARS and not last:
                self._waiting = text
                return None
        block = Block(text, self._judged_chars, self.chars)
        self._judged_chars = self.chars
        if self._windows and (recurring := self._windows.read(block, last)):
            for rule in self._window_rules:
                if answer := rule.see_windows(recurring):
                    return self._decide([(rule, answer)])
        answers: list[tuple[StreamRule, Answer]] = []
        for rule in self._block_rules:
            if answer := rule.see(block):
                answers.append((rule, answer))
        self._sketch.add(block.letters, block.end)
        if self._blocks_to_skip and not last:
            self._blocks_to_skip -= 1
        else:
            self._look_for_repeats(block, answers)
        return self._decide(answers) if answers else None

    def finish(self, rest: str) -> Detection | None:
        return self.feed(rest, last=True)

    def _look_for_repeats(self, block: Block, answers: list[tuple[StreamRule, Answer]]) -> None:
        sketch = self._sketch
        sketch.listen_for_echoes()
        if cycle := self._cycles.follow(block):
            answers += [(rule, rule.see_cycle(cycle, block)) for rule in self._cycle_rules]
        elif sketch.total >= self._returns.next_look and (passages := self._returns.follow(block)):
            answers += [(rule, rule.see_returns(passages, block)) for rule in self._return_rules]
        self._close_reading.feed(block, answers)
        is_quiet = not (cycle or sketch.echoes & _LAST_TWO_BLOCKS or self._close_reading.is_reading)
        if is_quiet and self.chars >= _CHARS_PER_SKIP:
            self._blocks_to_skip = min(self.chars // _CHARS_PER_SKIP, _MAX_SKIP)

    def _decide(self, answers: list[tuple[StreamRule, Answer]]) -> Detection | None:
        if not (chosen := arbitrate(answers)):
            return None
        found = chosen[1]
        return replace(found, onset=Onset(self._step, found.onset.offset, self._channel), chars=self.chars)
