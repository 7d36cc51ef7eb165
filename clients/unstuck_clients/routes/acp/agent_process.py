"""The agent and its descendants. It stays in our process group, so that an editor's kill reaches it too."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence

from ...hosts.command_line import supervised
from ..process_tree import ProcessTree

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
        self.tree = ProcessTree()
        self.tree.adopt(self._process.pid, leads_group=False)

    def wait(self) -> int:
        """The exit status, as a shell gives it."""
        status = self._process.wait()
        return status if status >= 0 else 128 - status

    def end(self) -> None:
        """Politely first. Windows has no SIGKILL, and needs none."""
        for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
            self.tree.send(number)
            until = time.monotonic() + _TERM_GRACE_S
            while self.tree.gather() and time.monotonic() < until:
                time.sleep(0.02)
