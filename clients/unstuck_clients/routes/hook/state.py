"""What hooks must remember between events, in one small file for each of the host's sessions.

It holds hashes, counts, ids and unstuck's own words. Of the model's text, those quote only a call's label.
"""

# ruff: noqa: PTH108, PTH123
import fcntl
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from ...formats.content import digest_of
from .reports import TURN_END, Message

_SUFFIX = ".notes"
_KEPT_S = 7 * 24 * 3600
REMEMBERED = 64


class HookState:
    """A host's `State` adds fields of its own. Only those that were set are saved."""

    epoch: int | None = None
    # The daemon missed an event.
    gap = False
    # Why the main agent is stopped, and which subagents are.
    stop: str | None = None
    stopped: Sequence[str] = ()
    # Session, epoch and text of each message that the model has yet to get.
    waiting: Sequence[tuple[str, int | None, str]] = ()
    # The sessions that have a correction among them.
    unheard: Sequence[str] = ()
    # What the person has yet to be shown, and the digests of what they were told.
    unsaid: Sequence[str] = ()
    told: Sequence[str] = ()
    # The agents that have had a turn.
    started: Sequence[str | None] = ()
    # Each transcript's digest, where to read from, and where the last reading ended.
    read_to: Sequence[tuple[str, int, int]] = ()
    ended = False
    # Each recent event's digest, then those of the command lines that have had it.
    events: Sequence[list[str]] = ()

    def is_first_time(self, text: str) -> bool:
        if digest_of(text) in self.told:
            return False
        self.told = [*self.told, digest_of(text)][-REMEMBERED:]
        return True

    def first_turn(self, subagent: str | None) -> list[Message]:
        """Shows the core that this host marks its turns, before a first batch could pass for several."""
        if subagent in self.started:
            return []
        self.started = [*self.started, subagent][-REMEMBERED:]
        return [TURN_END]

    def is_second_copy(self, event: str) -> bool:
        """With the user's hooks and a project's both installed, each event comes once by each."""
        me, key = digest_of(sys.orig_argv), digest_of(event)
        for entry in self.events:
            if entry[0] == key and me not in entry[1:]:
                entry.append(me)
                return True
        self.events = [*self.events, [key, me]][-REMEMBERED:]
        return False


def file_of(session: str) -> str:
    return digest_of(session) + digest_of(session[::-1]) + _SUFFIX


def has_ended(session: str) -> bool:
    try:
        with open(file_of(session), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return bool(json.loads(file.read()).get("ended"))
    except (OSError, ValueError):
        return False


@contextmanager
def restored(session: str, state: HookState) -> Iterator[HookState]:
    """The file is locked meanwhile, so a session's parallel hooks take turns."""
    with open(os.open(file_of(session), os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            vars(state).update(json.loads(file.read()))
        except ValueError:
            _remove_old_files()
        try:
            yield state
        finally:
            file.seek(0)
            file.write(json.dumps(vars(state)).encode())
            file.truncate()


def _remove_old_files() -> None:
    for entry in os.scandir():
        with suppress(FileNotFoundError):  # another hook was quicker
            if entry.name.endswith(_SUFFIX) and entry.stat().st_mtime < time.time() - _KEPT_S:
                os.unlink(entry.name)
