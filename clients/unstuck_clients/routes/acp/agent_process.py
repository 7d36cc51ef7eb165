"""The agent and its descendants. It stays in our process group, so that an editor's kill reaches it too."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from ...hosts.command_line import supervised

# Editors follow SIGTERM with SIGKILL after as little as two seconds.
_TERM_GRACE_S = 1.0


class AgentProcess:
    def __init__(self, command: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            # `which` finds the .cmd files that npm installs on Windows.
            [shutil.which(command[0]) or command[0], *command[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | supervised(),
        )
        assert self._process.stdin and self._process.stdout
        self.stdin, self.stdout = self._process.stdin, self._process.stdout
        self._family = {psutil.Process(self._process.pid)}

    def wait(self) -> int:
        """The exit status, as a shell gives it."""
        status = self._process.wait()
        return status if status >= 0 else 128 - status

    def note_descendants(self) -> None:
        """They cannot be traced once their parent is gone."""
        for member in self._alive():
            with suppress(psutil.Error):
                self._family.update(member.children(recursive=True))

    def end(self) -> None:
        """Politely first."""
        for send in (psutil.Process.terminate, psutil.Process.kill):
            self.note_descendants()
            for member in self._alive():
                with suppress(psutil.Error):
                    send(member)
            # psutil's own wait would reap the agent, and take its exit status from us.
            until = time.monotonic() + _TERM_GRACE_S
            while self._alive() and time.monotonic() < until:
                time.sleep(0.02)

    def _alive(self) -> list[psutil.Process]:
        alive = []
        for member in self._family:
            with suppress(psutil.Error):
                if member.is_running() and member.status() != psutil.STATUS_ZOMBIE:
                    alive.append(member)
        return alive
