"""Our stdout and stderr. Writing never blocks, so a stalled reader cannot hold up a backstop or a signal."""

import os
import select
from collections import deque

STDOUT, STDERR = 1, 2


def fill_standard_streams() -> None:
    """If we were started with one of them closed, the next file that we open would take its place."""
    while (fd := os.open(os.devnull, os.O_RDWR)) <= STDERR:
        os.set_inheritable(fd, True)
    os.close(fd)


class OutputQueue:
    def __init__(self) -> None:
        # One queue for both, since they often lead to the same place.
        self._queue: deque[tuple[int, memoryview]] = deque()
        self._beside_our_lines = {STDERR, STDOUT} if os.path.sameopenfile(STDOUT, STDERR) else {STDERR}
        self._mid_line = False
        self.closed: set[int] = set()

    @property
    def waiting_for(self) -> list[int]:
        return [self._queue[0][0]] if self._queue else []

    @property
    def queued(self) -> int:
        return sum(len(data) for _, data in self._queue)

    def write(self, fd: int, data: bytes) -> None:
        if fd in self._beside_our_lines:
            self._mid_line = not data.endswith(b"\n")
        self._queue.append((fd, memoryview(data)))
        self.flush()

    def write_line(self, line: str) -> None:
        self.write(STDERR, b"\n" * self._mid_line + line.encode() + b"\n")

    def flush(self) -> None:
        while self._queue:
            fd, data = self._queue[0]
            written = len(data) if fd in self.closed else self._write_some(fd, data)
            if written == len(data):
                self._queue.popleft()
            elif written:
                self._queue[0] = fd, data[written:]
            else:
                return

    def drop(self, fd: int) -> None:
        self.closed.add(fd)
        self.flush()

    def _write_some(self, fd: int, data: memoryview) -> int:
        try:
            # A writable pipe takes this much at once. The descriptor is shared, so it must stay blocking.
            return os.write(fd, data[: select.PIPE_BUF]) if select.select([], [fd], [], 0)[1] else 0
        except BlockingIOError:
            return 0
        except OSError:
            self.closed.add(fd)
            return len(data)
