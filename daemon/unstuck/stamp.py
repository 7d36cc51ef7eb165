"""The fields that open every event."""

from collections.abc import Callable

# Session id, epoch, protocol version.
Stamp = tuple[str, int, int]
Stamper = Callable[[], Stamp]
