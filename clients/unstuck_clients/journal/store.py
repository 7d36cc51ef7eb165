"""The journal's file. Each change is one transaction, so a reader or a kill never meets half of one."""

import math
import os
import random
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from platformdirs import user_state_path

from .entry import JournalEntry

MAX_ENTRIES = 20_000
MAX_FIELD_CHARS = 1000
# A verdict waits for the write, and a hook waits 3 s for the verdict. So a process that has waited for
# a lock in vain hardly waits again for a while, however many sessions it serves.
_WRITER_PATIENCE_S, _IMPATIENT_FOR_S = 2.0, 60.0
_impatient_until = -math.inf
_LONGEST_NAP_S = 0.02
_READER_PATIENCE_S = 10.0

# The statement at position N makes version N + 1. Users have these files: add statements, and change none.
_MIGRATIONS = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL,
        host TEXT, session TEXT, folder TEXT, transcript TEXT,
        type TEXT NOT NULL, kind TEXT NOT NULL, outcome TEXT, reason TEXT,
        count INTEGER NOT NULL, steps INTEGER, delay_s REAL, label TEXT, pattern TEXT, pattern_digest TEXT
    )""",
)
_FIELDS = JournalEntry.__struct_fields__
_INSERT = f"INSERT INTO entries ({', '.join(_FIELDS)}) VALUES ({', '.join('?' * len(_FIELDS))})"


class JournalError(Exception):
    """Names the file and the cause."""


def journal_file() -> Path:
    return user_state_path("unstuck", appauthor=False) / "journal.db"


def write_entries(changed: Collection[JournalEntry], withdrawn: Collection[JournalEntry] = ()) -> None:
    """A new entry gets its `id`. Of one that has it, only the outcome is written."""
    path = journal_file()
    with _explained(path), _patience() as patience_s:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        with closing(sqlite3.connect(path, 0, isolation_level=None)) as journal:
            _begin_writing(journal, time.monotonic() + patience_s)
            _upgrade(journal)
            added = [
                (
                    entry,
                    journal.execute(_INSERT, list(map(_storable, msgspec.structs.astuple(entry)))).lastrowid,
                )
                for entry in changed
                if entry.id is None
            ]
            outcomes = [(entry.outcome, entry.id) for entry in changed]
            journal.executemany("UPDATE entries SET outcome = ? WHERE id = ?", outcomes)
            journal.executemany("DELETE FROM entries WHERE id = ?", [(entry.id,) for entry in withdrawn])
            journal.execute(
                "DELETE FROM entries WHERE id <= (SELECT max(id) FROM entries) - ?", [MAX_ENTRIES]
            )
            journal.execute("COMMIT")
    for entry, id in added:
        entry.id = id


def read_entries() -> list[JournalEntry]:
    """Newest first."""
    path = journal_file()
    with _explained(path):
        if not path.exists():
            return []
        # A copy keeps no writer waiting, and can be upgraded even where the file cannot be written.
        with closing(sqlite3.connect(":memory:")) as copy:
            with closing(sqlite3.connect(path, _READER_PATIENCE_S)) as journal:
                # Unlike a query, a backup would wait for a lock for ever.
                journal.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
                journal.backup(copy)
            _upgrade(copy)
            copy.row_factory = sqlite3.Row
            rows = copy.execute("SELECT * FROM entries ORDER BY time DESC, id DESC")
            return [msgspec.convert(dict(row), JournalEntry) for row in rows]


def _begin_writing(journal: sqlite3.Connection, deadline: float) -> None:
    """In SQLite's own wait, writers that came together wake together, and only ten a second get through."""
    while True:
        try:
            journal.execute("BEGIN IMMEDIATE")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                raise
            time.sleep(random.uniform(0, _LONGEST_NAP_S))
    # The commit waits for readers.
    journal.execute(f"PRAGMA busy_timeout = {max(deadline - time.monotonic(), _LONGEST_NAP_S) * 1000:.0f}")


def _upgrade(journal: sqlite3.Connection) -> None:
    (version,) = journal.execute("PRAGMA user_version").fetchone()
    if version > len(_MIGRATIONS):
        raise sqlite3.DatabaseError("a newer unstuck wrote it")
    for reached, statement in enumerate(_MIGRATIONS[version:], version + 1):
        journal.execute(statement)
        journal.execute(f"PRAGMA user_version = {reached}")


def _storable(value: object) -> object:
    return value[:MAX_FIELD_CHARS].encode(errors="replace").decode() if isinstance(value, str) else value


@contextmanager
def _patience() -> Iterator[float]:
    global _impatient_until
    began = time.monotonic()
    try:
        yield _WRITER_PATIENCE_S if began > _impatient_until else 5 * _LONGEST_NAP_S
    finally:
        if time.monotonic() - began >= _WRITER_PATIENCE_S:
            _impatient_until = time.monotonic() + _IMPATIENT_FOR_S


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, msgspec.ValidationError) as error:
        raise JournalError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
