"""Files in, verdicts out. This process reads and cuts the files; workers decode and replay the pieces."""

import sqlite3
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from unstuck.for_clients import Config, describe_fault
from unstuck_protocol import RunEnd, StreamDelta, StreamEnd, ToolResult

from ...formats.transcripts.database import split_database
from ...formats.transcripts.decode import NO_STEPS, TOO_DEEP, Found, LostRun, read_piece
from ...formats.transcripts.pieces import SQLITE, Part, Piece, split
from ...formats.transcripts.reading import Source, read_blocks
from ...formats.transcripts.run import NoConversation, Note, Run, Unreadable
from .paths import STDIN, File, cause_of
from .phrases import clipped, counted
from .pool import map_in_order
from .scanned_run import Remark, ScannedRun, scan_run

_TASK_BYTES = 256 * 1024
_TASK_PARTS = 256
MAX_REMARKS_A_FILE = 10
_WORK = (StreamDelta, StreamEnd, ToolResult, RunEnd)


@dataclass(frozen=True)
class Skipped:
    """A file in a folder that is no transcript."""

    file: str


@dataclass(frozen=True)
class _End:
    """Closes the parts of the file that opened them."""


@dataclass(frozen=True)
class _Once:
    """A run that another file may hold too."""

    id: str
    outcomes: list[ScannedRun | Note | Unreadable]


_Part = Part | File | _End
_Outcome = ScannedRun | Note | Unreadable | _Once | File | _End


def scan_files(
    files: Sequence[File],
    config: Config,
    *,
    workers: int,
    with_timelines: bool = False,
    on_read: Callable[[int], None] = lambda size: None,
) -> Generator[ScannedRun | Remark | Skipped, None, None]:
    """In the order of the files and of the runs in them, however many workers there are."""
    work = partial(_work, config, with_timelines)
    account = _Account(File(""))
    first_files: dict[str, _Account] = {}
    with closing(map_in_order(work, _tasks(files, on_read), workers)) as results:
        for outcomes in results:
            for outcome in outcomes:
                if isinstance(outcome, File):
                    account = _Account(outcome)
                elif isinstance(outcome, _End):
                    yield from account.close()
                elif isinstance(outcome, _Once):
                    if first_files.setdefault(outcome.id, account) is account:
                        yield from chain.from_iterable(map(account.add, outcome.outcomes))
                    else:
                        account.has_copies = True
                else:
                    yield from account.add(outcome)


def read_runs(file: File) -> Iterator[Run | Unreadable]:
    """In this process, and without replaying them."""
    for part in _parts(file, lambda size: None):
        for found in read_piece(part) if isinstance(part, Piece) else [part]:
            if isinstance(found, Run | Unreadable):
                yield found


class _Account:
    """Numbers one file's runs, and sees to it that a file with none does not pass as clean."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._position = self._runs = self._problems = 0
        self.has_copies = False

    def add(self, outcome: ScannedRun | Note | Unreadable) -> Iterator[ScannedRun | Remark]:
        name = self._file.name
        if isinstance(outcome, ScannedRun):
            outcome.file = name
            outcome.run = self._position if outcome.run is None else outcome.run
            self._runs += 1
            yield outcome
        elif self._is_no_transcript(outcome):
            pass
        elif isinstance(outcome, Note):
            yield Remark(name, outcome.text, trouble=False)
        else:
            self._problems += 1
            if self._problems <= MAX_REMARKS_A_FILE:
                yield Remark(name, str(outcome), trouble=True)
        self._position += isinstance(outcome, ScannedRun | LostRun)

    def _is_no_transcript(self, outcome: Note | Unreadable) -> bool:
        file = self._file
        if file.stored and isinstance(outcome, NoConversation):
            return True
        return not self._runs and (
            not file.expected or (file.may_be_settings and not isinstance(outcome, LostRun))
        )

    def close(self) -> Iterator[Remark | Skipped]:
        name = self._file.name
        if self._problems > MAX_REMARKS_A_FILE:
            untold = self._problems - MAX_REMARKS_A_FILE
            yield Remark(name, f"and {counted(untold, 'more problem')}", trouble=True)
        elif self._runs or self._problems:
            return
        elif self._file.expected and not (self._file.stored or self.has_copies):
            yield Remark(name, NO_STEPS, trouble=True)
        else:
            yield Skipped(name)


def _tasks(files: Sequence[File], on_read: Callable[[int], None]) -> Iterator[tuple[list[_Part], int]]:
    task: list[_Part] = []
    size = 0
    for file in files:
        for part in _parts(file, on_read):
            if size >= _TASK_BYTES or len(task) >= _TASK_PARTS:
                yield task, size
                task, size = [], 0
            task.append(part)
            size += len(part.data) if isinstance(part, Piece) else 0
    yield task, size


def _parts(file: File, on_read: Callable[[int], None]) -> Iterator[_Part]:
    yield file
    reported = 0
    try:
        with _open(file) as opened:
            source = Source(opened)
            if source.magic == SQLITE and file.size:
                pieces = split_database(Path(file.name))
            else:
                pieces = split(read_blocks(source), may_be_text=file.may_be_text)
            for piece in pieces:
                yield piece
                on_read(source.taken - reported)
                reported = source.taken
    except (OSError, sqlite3.Error) as error:
        yield Unreadable(cause_of(error))
    except Exception as fault:
        yield Unreadable(_fault(fault))
    on_read(max((file.size or 0) - reported, 0))
    yield _End()


def _open(file: File) -> AbstractContextManager[BinaryIO]:
    if file.problem:
        raise OSError(file.problem)
    if file.name != STDIN:
        return Path(file.name).open("rb")
    if sys.stdin is None:
        raise OSError("standard input is closed")
    return nullcontext(sys.stdin.buffer)


def _work(config: Config, with_timelines: bool, task: list[_Part]) -> list[_Outcome]:
    outcomes: list[_Outcome] = []
    for part in task:
        if not isinstance(part, Piece):
            outcomes.append(part)
            continue
        try:
            for found in read_piece(part):
                outcomes += _outcomes(found, config, with_timelines)
        except Exception as fault:
            outcomes.append(Unreadable(_fault(fault)))
    return outcomes


def _outcomes(found: Found, config: Config, with_timeline: bool) -> list[_Outcome]:
    if not isinstance(found, Run):
        return [found]
    name = "" if found.id is None else f"run {clipped(str(found.id), 200)}: "
    notes = found.notes
    if not found.unread and not any(
        isinstance(report, _WORK) for step in found.steps for report in step.reports
    ):
        notes = [*notes, "no response or tool result was found, so there was nothing to judge"]
    try:
        scanned = scan_run(found, config, with_timeline=with_timeline)
    except Exception as fault:
        return [LostRun(name + _fault(fault))]
    outcomes: list[ScannedRun | Note | Unreadable] = [scanned, *(Note(name + note) for note in notes)]
    if found.unread:
        # A loop in what was read is still a loop.
        problem = f"{name}{found.unread}, so loops of calls would go unseen"
        outcomes = [*outcomes, Unreadable(problem)] if scanned.findings else [LostRun(problem), *outcomes[1:]]
    return [_Once(str(found.id), outcomes)] if found.saved_twice else [*outcomes]


def _fault(fault: Exception) -> str:
    """One run must not cost the person the whole scan, even if the fault is ours."""
    if isinstance(fault, RecursionError):
        return TOO_DEEP
    return f"unstuck failed on it ({describe_fault(fault)}); please report this"
