"""One connection, without its I/O: what it announced, and the bytes that wait to be written to it."""

from collections.abc import Callable, Iterable
from typing import Any

from unstuck_protocol import Capabilities, Event
from unstuck_protocol.envelope import encode, notification
from unstuck_protocol.framing import Framing

MAX_UNSENT_BYTES = 1024 * 1024


class Peer:
    def __init__(self, framing: Framing, on_output: Callable[[], None] = lambda: None) -> None:
        self.framing = framing
        self.capabilities = Capabilities()
        self.settings: dict[str, Any] = {}
        self.connected = True
        self._on_output = on_output
        self._unsent = bytearray()

    @property
    def clogged(self) -> bool:
        """The host has stopped reading. Nothing more is taken from it until it reads, so nothing is lost."""
        return len(self._unsent) > MAX_UNSENT_BYTES

    def send(self, message: object) -> None:
        if self.connected:
            self._unsent += self.framing.wrap(encode(message))
            self._on_output()

    def send_events(self, events: Iterable[Event]) -> None:
        for event in events:
            self.send(notification("event", event))

    def take_output(self) -> bytes:
        output, self._unsent = bytes(self._unsent), bytearray()
        return output
