"""Sessions that a host keeps in SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ... import hosts
from .pieces import DOCUMENT, Part, Piece, too_large
from .run import NoConversation


def split_database(path: Path) -> Iterator[Part]:
    """Each session as a document. The host may be running, and its data is never written to."""
    path = path.resolve()
    # With no log beside it nobody is writing, and SQLite need not leave files of its own there.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as database:
        readers = (it.read_database for it in hosts.each("saved").values() if hasattr(it, "read_database"))
        sessions = next(filter(None, (read(database) for read in readers)), None)
        if sessions is None:
            yield NoConversation("no steps found: it is a database, but of no host that scan knows")
        for data in sessions or ():
            yield too_large(len(data)) or Piece(DOCUMENT, data)
