"""Blocking reads and writes on threads of their own, so that a stalled peer holds up nothing else."""

import os
import queue
import threading
from collections.abc import Callable

_READ_BYTES = 256 * 1024
_CHUNKS_IN_FLIGHT = 64


class Reader:
    """Hands on chunks, then b"". It pauses while too many have not been reported as `delivered`."""

    def __init__(self, fd: int, on_chunk: Callable[[bytes], None]) -> None:
        self._room = threading.Semaphore(_CHUNKS_IN_FLIGHT)
        threading.Thread(target=self._read, args=(fd, on_chunk), daemon=True).start()

    def delivered(self) -> None:
        self._room.release()

    def _read(self, fd: int, on_chunk: Callable[[bytes], None]) -> None:
        try:
            while self._room.acquire() and (chunk := os.read(fd, _READ_BYTES)):
                on_chunk(chunk)
        except OSError:
            pass
        on_chunk(b"")


class Writer:
    def __init__(self, fd: int, on_broken: Callable[[], None]) -> None:
        self._fd = fd
        self._on_broken = on_broken
        self._broken = False
        self._jobs: queue.Queue[Callable[[], None]] = queue.Queue()
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def idle(self) -> bool:
        return not self._jobs.unfinished_tasks

    def write(self, data: bytes) -> None:
        if data:
            self.then(lambda: self._write_all(data))

    def then(self, job: Callable[[], None]) -> None:
        """Runs `job` once everything before it has been written."""
        self._jobs.put(job)

    def close(self, close_fd: Callable[[], None]) -> None:
        def job() -> None:
            self._broken = True
            close_fd()

        self.then(job)

    def _work(self) -> None:
        while True:
            self._jobs.get()()
            self._jobs.task_done()

    def _write_all(self, data: bytes) -> None:
        left = memoryview(data)
        try:
            while left and not self._broken:
                left = left[os.write(self._fd, left) :]
        except OSError:
            self._broken = True
            self._on_broken()
