"""A real `unstuck serve` on pipes, with default settings."""

import contextlib
import subprocess
import sys
import tempfile
import threading

import msgspec
import psutil

from .report import Unsound

_LAST = "last"


def line(method, params, id=None):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return msgspec.json.encode(message if id is None else {**message, "id": id}) + b"\n"


class Served:
    def __init__(self, process):
        self._process = process

    def resident_bytes(self):
        return psutil.Process(self._process.pid).memory_info().rss

    def round_trip(self, request):
        self._write(request)
        return self._process.stdout.readline()

    def ask(self, method, **params):
        return self._checked(self.round_trip(line(method, params, 0)))["result"]

    def exchange(self, lines):
        """Sends the lines, waits until the daemon has handled them all, and returns the events."""
        # A second thread writes, or a full pipe of events would block both sides.
        writer = threading.Thread(
            target=self._write, args=(lines, line("error/classify", {"message": ""}, _LAST))
        )
        writer.start()
        events = []
        while (message := self._checked(self._process.stdout.readline())).get("id") != _LAST:
            if message.get("method") == "event":
                events.append(message["params"])
        writer.join()
        return events

    def _write(self, *parts):
        for part in parts:
            self._process.stdin.write(part)
        self._process.stdin.flush()

    @staticmethod
    def _checked(answer):
        if not answer:
            raise Unsound("the daemon ended early")
        if "error" in (message := msgspec.json.decode(answer)):
            raise Unsound(f"the daemon answered {message['error']}")
        return message


@contextlib.contextmanager
def served():
    """Yields once start-up is over. A refused notification shows only in the log, so any log line fails."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as log:
        command = [sys.executable, "-m", "unstuck_clients", "serve"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        try:
            with subprocess.Popen(command, cwd=home, env={"HOME": home}, **pipes) as process:
                daemon = Served(process)
                daemon.ask("initialize", capabilities={"retry": True})
                yield daemon
        finally:
            log.seek(0)
            if logged := log.read(2000):
                raise Unsound(f"the daemon logged: {logged.decode(errors='replace')}")
