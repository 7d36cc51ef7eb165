"""Passes each block of one channel to the rules that are switched on."""

from unstuck_protocol import Channel, Detection, Onset, Settings

from .block import Block
from .close_reading import CloseReading
from .cycles import Cycle, Cycles
from .escapes import unescape
from .flood import Flood
from .limits import Finding, Limits
from .literal import LiteralRules
from .passage import judge_passage
from .period import judge_period
from .request import Request
from .runaway_argument import RunawayArgument
from .sketch import Sketch

# Escapes can shrink a block to a sixth, which is too little to judge: it waits for the next.
_MIN_CHARS = 240
_ONSET_TOLERANCE = 1500
# While nothing echoes, every block is still hashed, but the rules skip some. The longer the response,
# the less a block's delay matters.
_CHARS_PER_SKIP = 16 * 1024
_MAX_SKIP = 3
_LAST_TWO_BLOCKS = 0b1111


class ChannelWatch:
    """One channel of one response."""

    def __init__(self, settings: Settings, channel: Channel, step: int, request: Request) -> None:
        limits = self._limits = Limits(settings, channel, request)
        self._channel, self._step = channel, step
        self._chars = self._judged_chars = self._blocks_to_skip = 0
        self._is_json = channel == "tool_args"
        self._open_escape = self._waiting = ""
        self._sketch = Sketch()
        self._cycles = Cycles(self._sketch)
        self._close_reading = CloseReading(limits, self._sketch)
        self._literal = LiteralRules(settings) if settings.literal_rules else None
        self._flood = Flood(limits) if settings.detect_flood else None
        watches_arguments = self._is_json and settings.detect_runaway_argument
        self._runaway = RunawayArgument(limits) if watches_arguments else None

    def feed(self, block: str, last: bool = False) -> Detection | None:
        self._chars += len(block)
        if self._is_json:
            block, self._open_escape = unescape(self._open_escape + block)
            block, self._waiting = self._waiting + block, ""
            if len(block) < _MIN_CHARS and not last:
                self._waiting = block
                return None
        finding = self._judge(Block(block, self._judged_chars, self._chars), last)
        self._judged_chars = self._chars
        if finding is None:
            return None
        onset = Onset(self._step, finding.offset, self._channel)
        return Detection(finding.kind, finding.reason, onset, chars=self._chars)

    def finish(self, rest: str) -> Detection | None:
        return self.feed(rest, last=True)

    def _judge(self, block: Block, last: bool) -> Finding | None:
        if self._literal and (finding := self._literal.feed(block, last)):
            return finding
        if self._flood and (finding := self._flood.feed(block)):
            return finding
        if self._runaway and (finding := self._runaway.feed(block)):
            return finding
        sketch = self._sketch
        sketch.add(block)
        if self._blocks_to_skip and not last:
            self._blocks_to_skip -= 1
            return None
        sketch.listen_for_echoes()
        cycle = self._cycles.follow(block)
        if cycle and (finding := self._judge_cycle(cycle, block)):
            return finding
        finding = self._close_reading.feed(block)
        if not (cycle or sketch.echoes & _LAST_TWO_BLOCKS or self._close_reading.is_reading):
            self._blocks_to_skip = min(self._chars // _CHARS_PER_SKIP, _MAX_SKIP)
        if finding and cycle and cycle.offset <= finding.offset + _ONSET_TOLERANCE:
            return None  # exact repeats are for the period and passage rules, and their settings, to judge
        return finding

    def _judge_cycle(self, cycle: Cycle, block: Block) -> Finding | None:
        settings = self._limits.settings
        if self._literal and block.has_word_breaks():
            return None
        if cycle.period <= settings.window_words:
            return judge_period(cycle, block, self._limits) if settings.detect_period else None
        return judge_passage(cycle, block, self._limits) if settings.detect_passage else None
