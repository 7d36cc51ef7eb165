"""Hears of stops by the guards that are installed in the command's host."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec


class InnerStop(msgspec.Struct):
    host: str | None
    session: str | None
    kind: str
    reason: str


class InnerStops:
    def __init__(self) -> None:
        # It also marks the run's processes, so it is unique even if no file can be made.
        self.path = f"/nonexistent/{os.getpid()}"
        with suppress(OSError):
            descriptor, self.path = tempfile.mkstemp(prefix="unstuck-run-")
            os.close(descriptor)

    def first(self) -> InnerStop | None:
        with suppress(OSError, msgspec.DecodeError), Path(self.path).open("rb") as file:
            return msgspec.json.decode(file.readline(65536), type=InnerStop)
        return None

    def close(self) -> None:
        with suppress(OSError):
            Path(self.path).unlink()
