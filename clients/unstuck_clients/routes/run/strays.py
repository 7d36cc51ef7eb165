"""Finds what the command started and no longer parents, such as a server put in the background with `&`."""

import ctypes
import sys
from contextlib import suppress

import psutil

from ...enclosing_run import RUN

_PR_SET_CHILD_SUBREAPER = 36


class Strays:
    """Linux hands us every orphan. Elsewhere they are known by a variable, which a process can lose."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        # A shell that became us by `exec` leaves us its children.
        self._inherited = set(psutil.Process().children(recursive=True))
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def find(self) -> list[psutil.Process]:
        orphans = set(psutil.Process().children()) - self._inherited
        found = []
        for process in orphans if sys.platform == "linux" else psutil.process_iter():
            with suppress(psutil.Error, OSError):
                mark = process.environ().get(RUN)
                if mark == self._mark or (process in orphans and mark != ""):
                    found.append(process)
        return found
