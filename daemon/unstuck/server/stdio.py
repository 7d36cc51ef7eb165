"""One connection on stdin and stdout."""

import asyncio
import contextlib
import os
import queue
import select
import stat
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import anyio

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
    # A thread hand-off each way would cost more than judging a tool result, so pipes do without if they can.
    reads_a_pipe, writes_a_pipe = _is_pipe(0), _is_pipe(1)

    async def receive() -> bytes:
        if not reads_a_pipe:
            return await reader.run(lambda: os.read(0, _READ_BYTES))
        await anyio.wait_readable(0)
        return os.read(0, _READ_BYTES)

    async def send_all(data: bytes) -> None:
        if writes_a_pipe and len(data) <= select.PIPE_BUF and select.select([], [1], [], 0)[1]:
            _write_all(data)
        else:
            await writer.run(lambda: _write_all(data))

    await daemon.converse(receive, send_all)


def _is_pipe(descriptor: int) -> bool:
    """Node hands its children sockets. Windows cannot wait on its pipes."""
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def _write_all(data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(1, left) :]
