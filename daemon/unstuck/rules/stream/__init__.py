"""The rules that read one channel of one response. Each overrides the methods for its inputs."""

from typing import ClassVar, NamedTuple

from unstuck_protocol import Channel, Detection, Onset

from ...evidence.text.block import Block
from ...evidence.text.cycles import Cycle
from ...evidence.text.returns import Returning
from ...evidence.text.sketch import Sketch
from ...evidence.text.windows import Recurring
from ..rule import Answer, Claim, Rule
from ..text_limits import TextLimits

_ONSET_TOLERANCE = 1500


class Excused(NamedTuple):
    """A guess speaks for this repeating. If that goes on for too long, it is a loop for this reason."""

    reason: str


class StreamRule(Rule):
    channel: ClassVar[Channel | None] = None  # the only one that it reads
    is_reading = False

    def __init__(self, limits: TextLimits) -> None:
        self.limits = limits
        super().__init__(limits.settings)

    def see(self, block: Block) -> Answer:
        raise NotImplementedError

    def see_cycle(self, cycle: Cycle, block: Block) -> Answer:
        raise NotImplementedError

    def see_returns(self, passages: list[Returning], block: Block) -> Answer:
        raise NotImplementedError

    def see_windows(self, recurring: Recurring) -> Answer:
        raise NotImplementedError

    def suspects(self, block: Block, sketch: Sketch) -> bool:
        """Is this block worth the cost of `see_echo`? If not, `skip` is called."""
        raise NotImplementedError

    def see_echo(self, block: Block, sketch: Sketch) -> Answer | Excused:
        raise NotImplementedError

    def skip(self) -> None:
        self.is_reading = False

    def found(self, reason: str, offset: int) -> Detection:
        return Detection(self.kind, reason, Onset(0, offset))

    def claim(self, cycle: Cycle) -> Claim:
        return Claim(0, cycle.offset - _ONSET_TOLERANCE)
