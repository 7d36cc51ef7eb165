"""Passes each block of one channel to the rules that are switched on."""

from unstuck_protocol import Detection, Onset
from unstuck_protocol.reports import Channel
from unstuck_protocol.settings_stream import StreamSettings

from .block import Block
from .circling import Circling
from .counter import Counter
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

# Blocks that the costly rules may read without a finding. After that they read in short bursts, which keeps
# the cost flat on long text that is repetitive but healthy.
_BUDGET = 160
_BURST, _REST = 24, 288


class ChannelWatch:
    """One channel of one response."""

    def __init__(self, settings: StreamSettings, channel: Channel, step: int, request: Request) -> None:
        limits = self._limits = Limits(settings, channel, request)
        self._channel, self._step = channel, step
        self._chars = 0
        self._is_json = channel == "tool_args"
        self._open_escape = ""
        self._sketch = Sketch()
        self._cycles = Cycles(self._sketch)
        self._literal = LiteralRules(settings) if settings.literal_rules else None
        self._flood = Flood(limits) if settings.detect_flood else None
        self._close_readers: list[Counter | Circling] = []
        if settings.detect_counter:
            self._close_readers.append(Counter(limits))
        if settings.detect_circling:
            self._close_readers.append(Circling(limits))
        self._budget: float = _BUDGET
        self._resting = 0
        self._runaway = (
            RunawayArgument(limits) if self._is_json and settings.detect_runaway_argument else None
        )

    def feed(self, block: str) -> Detection | None:
        return self._read(block, last=False)

    def finish(self, rest: str) -> Detection | None:
        return self._read(rest, last=True)

    def _read(self, text: str, last: bool) -> Detection | None:
        start = self._chars
        self._chars += len(text)
        if self._is_json:
            text, self._open_escape = unescape(self._open_escape + text)
        block = Block(text, start, self._chars)
        finding = (self._literal and self._literal.feed(block, last)) or (text and self._judge(block))
        if not finding:
            return None
        onset = Onset(self._step, finding.offset, self._channel)
        return Detection(finding.kind, finding.reason, onset, chars=self._chars)

    def _judge(self, block: Block) -> Finding | None:
        if self._flood and (finding := self._flood.feed(block)):
            return finding
        if self._runaway and (finding := self._runaway.feed(block)):
            return finding
        self._sketch.add(block)
        cycle = self._cycles.follow(block)
        return (cycle and self._judge_cycle(cycle, block)) or self._read_closely(block)

    def _judge_cycle(self, cycle: Cycle, block: Block) -> Finding | None:
        settings = self._limits.settings
        if cycle.period <= settings.window_words:
            return judge_period(cycle, block, self._limits) if settings.detect_period else None
        return judge_passage(cycle, block, self._limits) if settings.detect_passage else None

    def _read_closely(self, block: Block) -> Finding | None:
        """Let the costly rules read what they suspect, while the budget lasts."""
        if self._resting:
            self._resting -= 1
            return None
        spent = False
        for rule in self._close_readers:
            if rule.suspects(block, self._sketch):
                spent = True
                if finding := rule.read(block, self._sketch):
                    return finding
            elif rule.is_reading:
                rule.skip()
        if spent:
            self._budget -= 1
            if self._budget <= 0:
                self._budget, self._resting = _BURST, _REST
                for rule in self._close_readers:
                    rule.skip()
        elif self._budget < _BUDGET:
            self._budget += _BURST / _REST
        return None
