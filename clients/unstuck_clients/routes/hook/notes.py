"""What hooks must remember between events, in one small file for each of the host's sessions.

It holds hashes, counts, ids and unstuck's own words, never the model's or a tool's text.
"""

# ruff: noqa: PTH108, PTH123
import fcntl
import json
import os
import sys
import time

from .step import Json, digest

_SUFFIX = ".notes"
_KEPT_S = 7 * 24 * 3600
_REMEMBERED = 64


def file_of(session: str) -> str:
    return digest(session) + digest(session[::-1]) + _SUFFIX


class Notes:
    """Locked while it is open, so a session's parallel hooks take turns."""

    def __init__(self, session: str) -> None:
        self._name = file_of(session)

    def __enter__(self) -> Json:
        self._file = open(os.open(self._name, os.O_RDWR | os.O_CREAT, 0o600), "r+b")
        fcntl.flock(self._file, fcntl.LOCK_EX)
        try:
            self._notes: Json = json.loads(self._file.read())
        except ValueError:
            self._notes = {}
            _remove_old_notes()
        return self._notes

    def __exit__(self, *exception: object) -> None:
        with self._file as file:
            file.seek(0)
            file.write(json.dumps(self._notes).encode())
            file.truncate()


def remember(notes: Json, key: str, item: object, limit: int = _REMEMBERED) -> None:
    notes[key] = [*notes.get(key, []), item][-limit:]


def is_first_time(notes: Json, key: str, text: str) -> bool:
    if digest(text) in notes.get(key, []):
        return False
    remember(notes, key, digest(text))
    return True


def is_second_copy(notes: Json, event: str) -> bool:
    """With the user's hooks and a project's both installed, each event comes once by each command line."""
    me, key = digest(sys.orig_argv), digest(event)
    for entry in notes.get("events", []):
        seen, *heard_by = entry
        if seen == key and me not in heard_by:
            entry.append(me)
            return True
    remember(notes, "events", [key, me])
    return False


def _remove_old_notes() -> None:
    for entry in os.scandir():
        try:
            if entry.name.endswith(_SUFFIX) and entry.stat().st_mtime < time.time() - _KEPT_S:
                os.unlink(entry.name)
        except FileNotFoundError:  # another hook was quicker
            continue
