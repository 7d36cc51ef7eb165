"""Takes in a response's deltas and hands them on in blocks.

Blocks have a fixed length, so a verdict cannot depend on how the text was cut into deltas.
"""

from collections import deque
from collections.abc import Callable

from unstuck_protocol import Channel, Event
from unstuck_protocol.reports import ResponseId

from ..evidence.text.block import BLOCK_CHARS


class Intake:
    """A caller may itself add to `pieces`: up to `room` characters of this `channel` and `response`."""

    def __init__(
        self, on_start: Callable[[], None], on_block: Callable[[Channel, str], list[Event] | None]
    ) -> None:
        """`on_block` returns None to ask for more, and otherwise the events that end this delta."""
        self._on_start = on_start
        self._on_block = on_block
        self._held: dict[Channel, list[str]] = {}
        self._cut_ids: deque[ResponseId] = deque(maxlen=8)
        self._dropping_unnamed = False
        self.listening = True
        self.response: ResponseId | None = None
        self.channel: Channel | None = None
        self.pieces: list[str] = []
        self.room = 0

    @property
    def under_way(self) -> bool:
        return bool(self._held)

    def delta(self, channel: Channel, text: str, response: ResponseId | None = None) -> list[Event]:
        if not self.listening or not ((self._held and response == self.response) or self._admit(response)):
            return []
        held, self._held[channel] = self._held.get(channel, ()), []
        text = "".join(held) + text
        if not text.isascii():
            text = _rejoined(text)
        # The last character always stays, since it may be the first half of an emoji.
        end = (len(text) - 1) // BLOCK_CHARS * BLOCK_CHARS if text else 0
        self.pieces = self._held[channel] = [text[end:]]
        self.channel, self.room = channel, BLOCK_CHARS - len(text) + end
        for start in range(0, end, BLOCK_CHARS):
            if (events := self._on_block(channel, text[start : start + BLOCK_CHARS])) is not None:
                return events
        return []

    def held(self) -> list[tuple[Channel, str]]:
        """What each channel has beyond its last whole block."""
        return [(channel, _rejoined("".join(pieces))) for channel, pieces in self._held.items()]

    def _admit(self, response: ResponseId | None) -> bool:
        if self._dropping_unnamed if response is None else response in self._cut_ids:
            return False
        self._on_start()
        self.response = response
        return True

    def drain(self) -> list[tuple[Channel, str]]:
        """Ends the response, and returns each channel's last, short block."""
        held, self._held, self.channel, self.pieces = self.held(), {}, None, []
        return held

    def cut(self) -> None:
        """Drops what is still in flight: by its id, or else until `reopen`."""
        self._dropping_unnamed = True
        if self.response is not None:
            self._cut_ids.append(self.response)

    def reopen(self) -> None:
        self._dropping_unnamed = False


def _rejoined(text: str) -> str:
    """JavaScript hosts cut deltas between the two halves of an emoji."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
