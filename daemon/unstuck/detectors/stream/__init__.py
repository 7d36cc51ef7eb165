"""The rules that read one streamed response."""

from unstuck_protocol import Channel, Settings

from .channel import ChannelWatch
from .request import Request, read_request

__all__ = ["BLOCK_CHARS", "ChannelWatch", "StreamWatch"]

BLOCK_CHARS = 512


class StreamWatch:
    """Opens a watch for each channel of each response."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._request = Request()

    def instruction(self, text: str) -> None:
        """Note how much repetition the user's newest instruction asks for."""
        self._request = read_request(text)

    def open(self, channel: Channel, step: int) -> ChannelWatch:
        return ChannelWatch(self._settings, channel, step, self._request)
