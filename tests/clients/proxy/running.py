"""The real `unstuck proxy`, as a subprocess with a home of its own."""

import re
import subprocess
import sys
import time

from tests.support import UNSTUCK


class Proxy:
    def __init__(self, upstream, home, *options, program=(UNSTUCK,), env=None):
        self.home = home
        self._argv = [*program, "proxy", "--upstream", upstream, *options]
        self._env = env or {"HOME": str(home)}
        self._log = home / "proxy.log"
        self._start(0)

    def _start(self, port):
        with self._log.open("ab") as log:
            argv = [*self._argv, "--port", str(port)]
            self.process = subprocess.Popen(
                argv, cwd=self.home, env=self._env, stdout=subprocess.PIPE, stderr=log
            )
        self.greeting = (self.process.stdout.readline() + self.process.stdout.readline()).decode()
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.greeting)
        assert found, self.said
        self.url, self.port = found[0], int(found[1])

    @property
    def said(self):
        return self._log.read_text()

    def says(self, text):
        """All that it has said, once that holds `text`. Its lines are written by another thread."""
        eventually(lambda: text in self.said, lambda: self.said)
        return self.said

    def restart(self):
        self.close()
        self._start(self.port)

    def close(self):
        with self.process:
            self.process.kill()


def patched(module, assignment):
    """The program, with one name in one of the proxy's modules changed."""
    code = f"""
from unstuck_clients.__main__ import main
from unstuck_clients.routes.proxy import {module}
def fail(*args, **kwargs): raise ValueError("text of the model's")
{module}.{assignment}
main()
"""
    return sys.executable, "-c", code


def eventually(condition, describe=lambda: ""):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
