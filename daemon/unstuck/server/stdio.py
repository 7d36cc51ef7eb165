"""One connection on stdin and stdout."""

import asyncio
import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from .daemon import Daemon

_READ_BYTES = 256 * 1024
_T = TypeVar("_T")


class _Worker:
    """Makes blocking calls, which serve pipes, files and terminals alike on every system.

    The interpreter would wait at exit for one of anyio's threads, and a read of stdin may never return.
    """

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    async def run(self, call: Callable[[], _T]) -> _T:
        future: Future[_T] = Future()
        self._jobs.put((call, future))
        return await asyncio.wrap_future(future)

    def _work(self) -> None:
        while True:
            call, future = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(call())
                except OSError as error:
                    future.set_exception(error)


async def serve_stdio(daemon: Daemon) -> None:
    if sys.platform != "win32":
        # A parent may hand down pipes that it made non-blocking.
        os.set_blocking(0, True)
        os.set_blocking(1, True)
    if sys.platform == "linux":
        import fcntl

        # A larger pipe takes a burst without blocking the host, and is read in fewer calls.
        with contextlib.suppress(OSError):
            fcntl.fcntl(0, fcntl.F_SETPIPE_SZ, _READ_BYTES)
    reader, writer = _Worker(), _Worker()
    await daemon.converse(
        lambda: reader.run(lambda: os.read(0, _READ_BYTES)), lambda data: writer.run(lambda: _write_all(data))
    )


def _write_all(data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(1, left) :]
