"""Gives the same stdin to each launch of the command as typed."""

import os
import select
import tempfile
import threading
from contextlib import suppress

_CHUNK = 64 * 1024


class ReplayedInput:
    """Our stdin is read only as fast as a command takes it, and what was read is kept in a temporary file."""

    def __init__(self) -> None:
        self._kept = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (it lives as long as we do)
        self._reading = threading.Lock()
        self._size = 0

    def open(self) -> int:
        """The end of a pipe to read from, which is the caller's to close."""
        source, sink = os.pipe()
        threading.Thread(target=self._feed, args=(sink,), daemon=True).start()
        return source

    def _feed(self, sink: int) -> None:
        offset = 0
        with suppress(OSError):
            while data := self._read(offset):
                offset += os.write(sink, data)
        os.close(sink)

    def _read(self, offset: int) -> bytes:
        if offset >= self._size:
            with self._reading:
                if offset >= self._size:
                    select.select([0], [], [])
                    self._size += self._kept.write(os.read(0, _CHUNK))
        return os.pread(self._kept.fileno(), _CHUNK, offset)
