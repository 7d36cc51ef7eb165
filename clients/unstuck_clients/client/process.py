"""One daemon process. A thread serves each pipe, so that the caller never blocks on one."""

import contextlib
import queue
import subprocess
import threading
from collections.abc import Callable, Sequence

MAX_UNSENT_BYTES = 64 * 1024 * 1024


class DaemonProcess:
    def __init__(
        self, command: Sequence[str], on_line: Callable[[bytes], None], on_exit: Callable[[], None]
    ) -> None:
        # In a session of its own the daemon outlives a Ctrl-C that the agent handles. It ends with stdin.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._queued_bytes = self._written_bytes = 0
        self._reader = threading.Thread(target=self._read, args=(on_line, on_exit), daemon=True)
        self._reader.start()
        threading.Thread(target=self._write, daemon=True).start()

    def send(self, line: bytes) -> None:
        if self._queued_bytes - self._written_bytes > MAX_UNSENT_BYTES:
            self._process.kill()
        else:
            self._queued_bytes += len(line)
            self._outbox.put(line)

    def close(self, timeout_s: float) -> None:
        self._outbox.put(None)
        self._reader.join(timeout_s)
        self._process.kill()
        self._process.wait()

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as stdin:
            for line in iter(self._outbox.get, None):
                stdin.write(line)
                self._written_bytes += len(line)
                if self._outbox.empty():
                    stdin.flush()

    def _read(self, on_line: Callable[[bytes], None], on_exit: Callable[[], None]) -> None:
        assert self._process.stdout
        with self._process.stdout as stdout:
            for line in stdout:
                on_line(line)
        self._outbox.put(None)
        self._process.kill()
        self._process.wait()
        on_exit()
