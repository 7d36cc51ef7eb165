"""Finds the saved conversation that an entry belongs to."""

from collections.abc import Iterator
from pathlib import Path

from ..formats.transcripts.decode import read_piece
from ..formats.transcripts.pieces import Piece, split
from ..formats.transcripts.reading import Source, read_blocks
from ..formats.transcripts.run import Run, Unreadable
from ..journal.entry import JournalEntry
from ..routes.scan.paths import cause_of


def find_run(entry: JournalEntry) -> tuple[str, Run]:
    """With the name of its file."""
    if not entry.transcript:
        raise Unreadable("no transcript of this session was found")
    try:
        runs = list(_runs_in(Path(entry.transcript)))
    except (OSError, ValueError, Unreadable) as error:
        raise Unreadable(f"{entry.transcript}: {cause_of(error)}") from None
    if not runs:
        raise Unreadable(f"{entry.transcript} holds no steps")
    return entry.transcript, next((run for run in runs if run.id == entry.session), runs[0])


def _runs_in(path: Path) -> Iterator[Run]:
    with path.open("rb") as file:
        for piece in split(read_blocks(Source(file)), may_be_text=False):
            if isinstance(piece, Unreadable):
                raise piece
            if isinstance(piece, Piece):
                yield from (found for found in read_piece(piece) if isinstance(found, Run))
