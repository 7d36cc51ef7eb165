"""Cuts a byte stream into frames. A bad frame becomes an error in its place, and the stream goes on."""

import re
from collections.abc import Sequence

from .envelope import LIMIT_EXCEEDED, PARSE_ERROR, RpcError

MAX_FRAME_BYTES = 64 * 1024 * 1024
_MAX_HEADER_BYTES = 8 * 1024
_LENGTH = re.compile(rb"content-length:[ \t]{0,8}(\d{1,20})[ \t]{0,8}\r?\n", re.IGNORECASE)
_LONGEST_LENGTH_LINE = 64
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")

Frames = Sequence[bytes | RpcError]


def _too_large(limit: int) -> RpcError:
    return RpcError(LIMIT_EXCEEDED, f"Message too large: the limit is {limit:,} bytes")


class Lines:
    """One message a line. Blank lines come through as empty or blank frames."""

    def __init__(self, limit: int = MAX_FRAME_BYTES) -> None:
        self._limit = limit
        self._partial = bytearray()
        self._skipping = False

    def feed(self, chunk: bytes) -> Frames:
        *lines, rest = chunk.split(b"\n")
        frames: list[bytes | RpcError] = []
        if lines:
            frames += self._hold(lines[0])
            frames += self.finish()
            if len(chunk) <= self._limit:
                frames += lines[1:]
            else:
                frames += (_too_large(self._limit) if len(line) > self._limit else line for line in lines[1:])
        frames += self._hold(rest)
        return frames

    def _hold(self, piece: bytes) -> Frames:
        if self._skipping:
            return []
        if len(self._partial) + len(piece) <= self._limit:
            self._partial += piece
            return []
        self._partial.clear()
        self._skipping = True
        return [_too_large(self._limit)]

    def finish(self) -> Frames:
        line, self._partial, self._skipping = bytes(self._partial), bytearray(), False
        return [line] if line else []

    def wrap(self, body: bytes) -> bytes:
        return body + b"\n"


class Headers:
    """Content-Length frames. After a false length, the next Content-Length header starts a frame again."""

    def __init__(self, limit: int = MAX_FRAME_BYTES) -> None:
        self._limit = limit
        self._buffer = bytearray()
        self._length: int | None = None
        self._searched = 0
        # After an error, bytes up to the next header are dropped without another.
        self._lost = False

    def feed(self, chunk: bytes) -> Frames:
        self._buffer += chunk
        frames: list[bytes | RpcError] = []
        while self._read_header(frames) if self._length is None else self._read_body(self._length, frames):
            pass
        return frames

    def _read_header(self, frames: list[bytes | RpcError]) -> bool:
        blank = _BLANK_LINE.search(self._buffer)
        if blank is None:
            if len(self._buffer) > 2 * _MAX_HEADER_BYTES:
                self._fail(frames, "expected a Content-Length header")
                del self._buffer[:-_MAX_HEADER_BYTES]
            return False
        header = bytes(self._buffer[: blank.end()])
        del self._buffer[: len(header)]
        if lengths := _LENGTH.findall(header):
            self._lost = int(lengths[-1]) > self._limit
            if self._lost:
                frames.append(_too_large(self._limit))
            else:
                self._length, self._searched = int(lengths[-1]), 0
        elif header.strip():
            self._fail(frames, "expected a Content-Length header")
        return True

    def _read_body(self, length: int, frames: list[bytes | RpcError]) -> bool:
        # JSON cannot hold a header and its raw line end, so one inside the body proves the length false.
        header = _LENGTH.search(self._buffer, self._searched, length + _LONGEST_LENGTH_LINE)
        if header and header.start() < length:
            end = header.start()
            self._fail(frames, "the body is shorter than its Content-Length")
        elif len(self._buffer) >= length:
            end = length
            frames.append(bytes(self._buffer[:length]))
        else:
            self._searched = max(len(self._buffer) - _LONGEST_LENGTH_LINE, 0)
            return False
        del self._buffer[:end]
        self._length = None
        return True

    def _fail(self, frames: list[bytes | RpcError], reason: str) -> None:
        if not self._lost:
            frames.append(RpcError(PARSE_ERROR, f"Parse error: {reason}"))
        self._lost = True

    def finish(self) -> Frames:
        frames: list[bytes | RpcError] = []
        if self._length is not None or self._buffer.strip():
            self._fail(frames, "the input ended inside a frame, or lacks Content-Length headers")
        return frames

    def wrap(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


Framing = Lines | Headers
FRAMINGS: dict[str, type[Framing]] = {"lines": Lines, "headers": Headers}
