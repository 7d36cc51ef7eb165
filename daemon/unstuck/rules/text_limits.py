"""How much evidence a rule needs on one channel."""

from unstuck_protocol import Channel, Settings

from ..evidence.text.amounts import Amounts
from ..evidence.text.block import Block
from .sensitivity import SENSITIVITIES
from .text_excuses import ASKED_FOR, MAX_EXCUSED_CHARS, ROWS, WORK


class TextLimits:
    def __init__(self, settings: Settings, channel: Channel, asked: Amounts) -> None:
        self.settings, self.channel = settings, channel
        self.is_work = channel != "thinking"
        self.caution = SENSITIVITIES[settings.sensitivity].text
        self.scale = self.caution * (WORK.room if self.is_work else 1)
        self._asked = asked

    def allows_data(self, block: Block, cells: float, chars: int) -> bool:
        """May data go on this long without changing? Data laid out in rows is meant to have an end."""
        allowance = self.settings.data_chars * self.scale
        return (
            chars < allowance
            or self.asked_for_cells(cells, chars)
            or (chars < allowance * ROWS.room and block.has_rows())
        )

    def asked_for_copies(self, copies: float, chars: int) -> bool:
        return self.is_work and copies <= self._asked.copies * ASKED_FOR.room and chars <= MAX_EXCUSED_CHARS

    def asked_for_cells(self, cells: float, chars: int) -> bool:
        return cells <= self._asked.cells * ASKED_FOR.room and chars <= MAX_EXCUSED_CHARS
