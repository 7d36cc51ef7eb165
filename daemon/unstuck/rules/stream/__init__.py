"""The rules that read one channel of one response. Each overrides the methods for its inputs."""

from unstuck_protocol import Detection, Onset

from ...evidence.text.block import Block
from ...evidence.text.cycles import Cycle
from ...evidence.text.sketch import Sketch
from ...evidence.text.windows import Window
from ..rule import Answer, Claim, Rule
from ..text_limits import TextLimits

_ONSET_TOLERANCE = 1500


class StreamRule(Rule):
    is_reading = False

    def __init__(self, limits: TextLimits) -> None:
        self.limits = limits
        super().__init__(limits.settings)

    def see(self, block: Block) -> Answer:
        raise NotImplementedError

    def see_cycle(self, cycle: Cycle, block: Block) -> Answer:
        raise NotImplementedError

    def see_window(self, window: Window) -> Answer:
        raise NotImplementedError

    def suspects(self, block: Block, sketch: Sketch) -> bool:
        """Is this block worth the cost of `see_echo`? If not, `skip` is called."""
        raise NotImplementedError

    def see_echo(self, block: Block, sketch: Sketch) -> Answer:
        raise NotImplementedError

    def skip(self) -> None:
        self.is_reading = False

    def found(self, reason: str, offset: int) -> Detection:
        return Detection(self.kind, reason, Onset(0, offset))

    def claim(self, cycle: Cycle) -> Claim:
        return Claim(0, cycle.offset - _ONSET_TOLERANCE)
