"""Takes in a response's deltas and hands them on in blocks.

Blocks have a fixed length, so a verdict cannot depend on how the text was cut into deltas.
"""

from collections import deque
from collections.abc import Callable

from unstuck_protocol import Channel, Event
from unstuck_protocol.reports import ResponseId

from .detectors.stream import BLOCK_CHARS


class Intake:
    def __init__(
        self, on_start: Callable[[], None], on_block: Callable[[Channel, str], list[Event] | None]
    ) -> None:
        """`on_block` returns None to ask for more, and otherwise the events that end this delta."""
        self._on_start = on_start
        self._on_block = on_block
        self._held: dict[Channel, str] = {}
        self._cut_ids: deque[ResponseId] = deque(maxlen=8)
        self._dropping_unnamed = False
        self.listening = True
        self.response: ResponseId | None = None

    @property
    def under_way(self) -> bool:
        return bool(self._held)

    def delta(self, channel: Channel, text: str, response: ResponseId | None = None) -> list[Event]:
        # The hottest path of the product: most deltas only join the held text.
        held = self._held
        if channel in held and response == self.response:
            text = held[channel] + text
            if len(text) <= BLOCK_CHARS:
                held[channel] = text
                return []
        elif not self.listening or not self._admit(response):
            return []
        return self._hand_on(channel, text)

    def _admit(self, response: ResponseId | None) -> bool:
        if self._dropping_unnamed if response is None else response in self._cut_ids:
            return False
        if not self._held or response != self.response:
            self._on_start()
            self.response = response
        return True

    def _hand_on(self, channel: Channel, text: str) -> list[Event]:
        text = _rejoined(text)
        # The last character always stays, since it may be the first half of an emoji.
        end = max(len(text) - 1, 0) // BLOCK_CHARS * BLOCK_CHARS
        self._held[channel] = text[end:]
        for start in range(0, end, BLOCK_CHARS):
            if (events := self._on_block(channel, text[start : start + BLOCK_CHARS])) is not None:
                return events
        return []

    def drain(self) -> list[tuple[Channel, str]]:
        """Ends the response, and returns each channel's last, short block."""
        rests = [(channel, _rejoined(text)) for channel, text in self._held.items()]
        self._held.clear()
        return rests

    def cut(self) -> None:
        """Drops what is still in flight: by its id, or else until `reopen`."""
        self._dropping_unnamed = True
        if self.response is not None:
            self._cut_ids.append(self.response)

    def reopen(self) -> None:
        self._dropping_unnamed = False


def _rejoined(text: str) -> str:
    """JavaScript hosts cut deltas between the two halves of an emoji."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
