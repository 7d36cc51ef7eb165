"""A command and all its descendants, also outside its process group: hosts give each tool its own."""

import os
import signal
from contextlib import suppress

import psutil


class ProcessTree:
    def __init__(self) -> None:
        self._known: set[psutil.Process] = set()
        self._group: int | None = None

    def adopt(self, pid: int, *, leads_group: bool) -> None:
        self._known.add(psutil.Process(pid))
        self._group = pid if leads_group else None

    def include(self, processes: list[psutil.Process]) -> None:
        self._known.update(processes)

    def gather(self) -> list[psutil.Process]:
        """Those that are alive. A child cannot be traced once its parent is gone, so call this before."""
        children: dict[int, list[psutil.Process]] = {}
        found = [process for process in self._known if process.is_running()]
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                children.setdefault(process.ppid(), []).append(process)
                if self._is_in_group(process):
                    found.append(process)
        for process in found:
            found += children.pop(process.pid, [])
        self._known = set(found)
        alive = []
        for process in self._known:
            with suppress(psutil.Error):
                # In a container, nothing may ever reap an orphan.
                alive += [process] if process.status() != psutil.STATUS_ZOMBIE else []
        return alive

    def send(self, number: int) -> None:
        alive = self.gather()
        # A stopped process would not act on the signal.
        for each in (number, signal.SIGCONT) if os.name == "posix" else (number,):
            if self._group and alive:
                with suppress(OSError):
                    os.killpg(self._group, each)
            for process in alive:
                with suppress(psutil.Error, OSError):
                    if not self._is_in_group(process):
                        process.send_signal(each)

    def _is_in_group(self, process: psutil.Process) -> bool:
        return self._group is not None and os.getpgid(process.pid) == self._group

    def release_group(self) -> None:
        """Its leader has been reaped, so its number may be given to a stranger."""
        self.gather()
        self._group = None
