"""Finds the files behind the paths that the person gave, in a fixed order."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import translate
from functools import cache
from pathlib import Path

from ...formats.transcripts.store import stores

STDIN = "-"
_JSON_NAME = re.compile(r"\.(?:json|jsonl|ndjson|traj)(?:\.gz|\.zst)?$", re.IGNORECASE)
_TRANSCRIPT_NAME = re.compile(r"\.(?:json|jsonl|ndjson|traj|txt|gz|zst)$", re.IGNORECASE)
_NEVER_SESSIONS = (".git", "node_modules")


@dataclass(frozen=True, slots=True)
class File:
    """A file that is not `expected` to be a transcript is passed over unless it turns out to be one."""

    name: str
    size: int | None = None
    expected: bool = True
    problem: str | None = None
    # It lies in a host's own folder, among settings, indexes and sessions that were left unused.
    stored: bool = False

    @property
    def may_be_text(self) -> bool:
        """Whatever is not JSON would read as plain text, and a damaged file must not pass that way."""
        return self.expected and not self.stored and not _JSON_NAME.search(self.name)

    @property
    def may_be_settings(self) -> bool:
        """Hosts allow comments in theirs, so JSON that does not parse is no sign of damage."""
        path = Path(self.name).absolute()
        return self.stored and path.suffix == ".json" and not any(it.names_session(path) for it in stores())


def named_as_transcript(name: str) -> bool:
    return _TRANSCRIPT_NAME.search(name) is not None


def find_stored_files() -> list[File]:
    """The sessions of every host that has some on this machine."""
    paths = (path for it in stores() for pattern in it.sessions for path in sorted(it.folder().glob(pattern)))
    found = find_files(str(path) for path in paths if path.is_file() and not _ignored().match(path.name))
    return [replace(file, stored=True) for file in found]


@cache
def _ignored() -> re.Pattern[str]:
    names = [*_NEVER_SESSIONS, *(name for store in stores() for name in store.beside)]
    return re.compile("|".join(map(translate, names)))


def find_files(paths: Iterable[str]) -> Iterator[File]:
    for path in paths:
        if path == STDIN:
            yield File(path)
            continue
        try:
            status = os.stat(path)  # noqa: PTH116 (Path would read "" as the working folder)
        except (OSError, ValueError) as error:
            yield File(path, problem=cause_of(error))
            continue
        if stat.S_ISDIR(status.st_mode):
            files = list(_walk(path))
            yield from files or [File(path, problem="no steps found: the folder holds no files")]
        else:
            yield File(path, status.st_size if stat.S_ISREG(status.st_mode) else None)


def _walk(top: str) -> Iterator[File]:
    """Links to folders are not followed, and pipes and devices are not opened."""
    pending: list[str | File] = [top]
    while pending:
        item = pending.pop()
        if isinstance(item, File):
            yield item
            continue
        try:
            with os.scandir(item) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            yield File(item, problem=cause_of(error))
            continue
        stored = any(store.holds(Path(item).absolute()) for store in stores())
        pending += (_entry(entry, stored=stored) for entry in entries if not _ignored().match(entry.name))


def _entry(entry: os.DirEntry[str], *, stored: bool) -> str | File:
    expected = bool(_JSON_NAME.search(entry.name)) if stored else named_as_transcript(entry.name)
    try:
        if entry.is_dir(follow_symlinks=False):
            return entry.path
        status = Path(entry).stat()
    except OSError as error:
        return File(entry.path, 0, expected, cause_of(error))
    if stat.S_ISREG(status.st_mode):
        return File(entry.path, status.st_size, expected, stored=stored)
    return File(entry.path, 0, False, "it is not a regular file")


def cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
