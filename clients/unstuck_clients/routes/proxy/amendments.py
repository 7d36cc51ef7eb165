"""What the proxy changed in conversations, which the agents never saw and so cannot send again.

It is kept on disk, since a request whose start has changed loses the provider's cache and signed thinking.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from .history import Entry, digest

MAX_AMENDMENTS = 20_000


class Beginning(msgspec.Struct, frozen=True, array_like=True):
    """The start of a text, known without keeping it."""

    chars: int
    digest: str

    @classmethod
    def of(cls, text: str) -> "Beginning":
        return cls(len(text), digest(text))

    def begins(self, text: str) -> bool:
        return digest(text[: self.chars]) == self.digest


class Amendment(msgspec.Struct, frozen=True, omit_defaults=True):
    """`message` stands before a response. The rest is what to leave out of that response after a cut.

    The first `kept_chars` of the cut text stay, if the model was asked to go on from them.
    `response_id` is the finished response that a cut one's id stands for.
    """

    message: str | None = None
    texts: tuple[Beginning, ...] = ()
    thoughts: tuple[Beginning, ...] = ()
    seals: frozenset[str] = frozenset()
    kept_chars: int = 0
    response_id: str | None = None


def key_of_cut(before: str | None, mark: str) -> str:
    """`before` is None for a response that holds the looped text, and so is known wherever it stands."""
    return digest(before or "", mark, "cut")


def key_of_response(response_id: str) -> str:
    return digest(response_id, "response")


class Amendments:
    """A correction is filed under the conversation before it, and a cut under `key_of_cut`."""

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._path = path
        self._warn = warn
        self._known: dict[str, Amendment] = {}
        if os.path.exists(path):  # noqa: PTH110 (this one does not raise)
            for key, value in self._execute("SELECT key, value FROM amendments ORDER BY rowid"):
                with suppress(msgspec.DecodeError):
                    self._known[key] = msgspec.json.decode(value, type=Amendment)

    def correction_at(self, place: str) -> Amendment | None:
        return self._known.get(place)

    def cut_in(self, entry: Entry, place: str | None = None) -> Amendment | None:
        if not (entry.answer and self._known):
            return None
        keys = (key_of_cut(before, entry.answer.mark) for before in (place or entry.before, None))
        return next(filter(None, map(self._known.get, keys)), None)

    def finished_response(self, response_id: str) -> str | None:
        found = self._known.get(key_of_response(response_id)) if response_id else None
        return found.response_id if found else None

    def file(self, key: str, amendment: Amendment) -> None:
        if self._known.get(key) != amendment:
            self._known[key] = amendment
            self._execute("REPLACE INTO amendments VALUES (?, ?)", key, msgspec.json.encode(amendment))
            if len(self._known) > MAX_AMENDMENTS:
                self.remove(next(iter(self._known)))

    def remove(self, key: str) -> None:
        if self._known.pop(key, None):
            self._execute("DELETE FROM amendments WHERE key = ?", key)

    def _execute(self, statement: str, *values: object) -> list[tuple[str, bytes]]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=0.5, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS amendments (key TEXT PRIMARY KEY, value BLOB)")
                return database.execute(statement, values).fetchall()
        except (OSError, sqlite3.Error) as error:
            self._warn(f"Corrections will not outlast a restart: {self._path}: {error}")
            return []
