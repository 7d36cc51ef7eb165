"""The command's process group, and its descendants outside it: hosts give each tool a group of its own."""

import os
import signal
from contextlib import suppress

import psutil


class Family:
    def __init__(self) -> None:
        self._known: set[psutil.Process] = set()

    def gather(self, group: int | None) -> None:
        """To be called before a parent is signalled, since its children cannot be traced once it is gone."""
        children: dict[int, list[psutil.Process]] = {}
        found = [process for process in self._known if process.is_running()]
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                children.setdefault(process.ppid(), []).append(process)
                if os.getpgid(process.pid) == group:
                    found.append(process)
        for process in found:
            found += children.pop(process.pid, [])
        self._known = set(found)

    def send(self, number: int, group: int | None) -> None:
        self.gather(group)
        # A stopped process would not act on the signal.
        for each in (number, signal.SIGCONT):
            if group is not None:
                with suppress(OSError):
                    os.killpg(group, each)
            for process in self._known:
                with suppress(psutil.Error, OSError):
                    if os.getpgid(process.pid) != group:
                        process.send_signal(each)

    def is_alive(self, group: int | None) -> bool:
        self.gather(group)
        for process in self._known:
            with suppress(psutil.Error):
                # In a container, nothing may ever reap an orphan.
                if process.status() != psutil.STATUS_ZOMBIE:
                    return True
        return False
