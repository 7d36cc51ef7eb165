"""One direction of the traffic: cuts it into lines, and loses no byte of a line that is too long to read."""

from collections.abc import Callable

from unstuck_protocol.framing import MAX_FRAME_BYTES


class LineSplitter:
    def __init__(self, on_line: Callable[[bytes], None], lines: list[bytes], limit: int = MAX_FRAME_BYTES):
        """`lines` is where whole lines for the far end gather, ours among them."""
        self._on_line = on_line
        self._lines = lines
        self._limit = limit
        self._partial = bytearray()
        self._ready: list[bytes] = []
        self._inside_long_line = False

    def feed(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._add(end + b"\n")
            if not self._inside_long_line:
                line, self._partial = bytes(self._partial), bytearray()
                self._on_line(line)
            self._inside_long_line = False
        self._add(rest)

    def finish(self) -> None:
        """The stream has ended, perhaps inside a line."""
        self._release()

    def take(self) -> bytes:
        """What can be written now. Our own lines wait for the end of a long one."""
        if not self._inside_long_line:
            self._ready += self._lines
            self._lines.clear()
        data, self._ready = b"".join(self._ready), []
        return data

    def _add(self, piece: bytes) -> None:
        self._partial += piece
        if self._inside_long_line or len(self._partial) > self._limit:
            self._release()

    def _release(self) -> None:
        self._ready = [self.take(), bytes(self._partial)]
        self._inside_long_line |= bool(self._partial)
        self._partial.clear()
