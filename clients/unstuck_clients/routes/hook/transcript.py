"""What a host has added to its transcript since the last event. Some facts are in no event, only there."""

# ruff: noqa: PTH113, PTH117, PTH123, PTH202
import json
import os
from contextlib import suppress

from ...formats.content import digest_of
from .reports import Json
from .state import REMEMBERED, HookState

_MAX_BYTES = 8 * 1024 * 1024


class Transcript:
    """One that is missing or unreadable has no news."""

    def __init__(self, path: object, state: HookState) -> None:
        self._path = path if isinstance(path, str) and os.path.isabs(path) else ""
        self._key = digest_of(path)
        self._state = state
        # Where to read from, and where the last reading ended.
        known: dict[str, tuple[int | None, int]] = {key: (start, end) for key, start, end in state.read_to}
        self._start, self._end = known.get(self._key, (None, 0))

    @property
    def exists(self) -> bool:
        return os.path.isfile(self._path)

    def skip(self) -> None:
        size = os.path.getsize(self._path) if self.exists else 0
        self._remember(size, size)

    def read_again_from(self, offset: int) -> None:
        """After `news`."""
        self._remember(offset, self._state.read_to[-1][2])

    def is_new(self, offset: int) -> bool:
        return offset >= self._end

    def _remember(self, start: int, end: int) -> None:
        others = [it for it in self._state.read_to if it[0] != self._key]
        self._state.read_to = [*others, (self._key, start, end)][-REMEMBERED:]

    def news(self, *needles: bytes) -> list[tuple[int, Json]]:
        """Each new record that holds one of `needles`, after its offset. At first sight, nothing is new."""
        if self._start is None or not self.exists:
            self.skip()
            return []
        records, end = self._read(self._start, needles)
        self._remember(end, end)
        return records

    def latest(self, *needles: bytes) -> list[Json]:
        """The last records that hold one of `needles`, new or not."""
        return [record for _, record in self._read(0, needles)[0]] if self.exists else []

    def _read(self, start: int, needles: tuple[bytes, ...]) -> tuple[list[tuple[int, Json]], int]:
        try:
            with open(self._path, "rb") as file:
                size = file.seek(0, os.SEEK_END)
                offset = file.seek(min(max(start, size - _MAX_BYTES), size))
                # The last line may be half written.
                *lines, _ = file.read(_MAX_BYTES).split(b"\n")
        except OSError:
            return [], start
        records = []
        for line in lines:
            with suppress(ValueError, RecursionError):
                if any(it in line for it in needles) and isinstance(record := json.loads(line), dict):
                    records.append((offset, record))
            offset += len(line) + 1
        return records, offset
