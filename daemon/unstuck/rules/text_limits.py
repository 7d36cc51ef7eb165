"""How much evidence a rule needs on one channel."""

from unstuck_protocol import Channel, Settings

from ..evidence.text.amounts import Amounts
from ..evidence.text.block import Block
from .sensitivity import SENSITIVITIES

# Cutting a reply or a tool's argument destroys work; cutting a thought does not.
_FOR_WORK = 4 / 3
FOR_ROWS = 4
# A model that was asked for 100 copies may miscount.
_MISCOUNT = 1.25
# A number in the instruction may mean something else, so it never excuses more than this.
_MAX_REQUESTED_CHARS = 256 * 1024


class TextLimits:
    def __init__(self, settings: Settings, channel: Channel, asked: Amounts) -> None:
        self.settings, self.channel = settings, channel
        self.is_work = channel != "thinking"
        self.caution = SENSITIVITIES[settings.sensitivity].text
        self.scale = self.caution * (_FOR_WORK if self.is_work else 1)
        self._asked = asked

    def allows_data(self, block: Block, cells: float, chars: int) -> bool:
        """May data go on this long without changing? Data laid out in rows is meant to have an end."""
        allowance = self.settings.data_chars * self.scale
        return (
            chars < allowance
            or self.asked_for_cells(cells, chars)
            or (chars < allowance * FOR_ROWS and block.has_rows())
        )

    def asked_for_copies(self, copies: float, chars: int) -> bool:
        return self.is_work and copies <= self._asked.copies * _MISCOUNT and chars <= _MAX_REQUESTED_CHARS

    def asked_for_cells(self, cells: float, chars: int) -> bool:
        return cells <= self._asked.cells * _MISCOUNT and chars <= _MAX_REQUESTED_CHARS
