"""One connection on stdin and stdout."""

import os
import sys

from anyio import to_thread

from .daemon import Daemon

_READ_BYTES = 256 * 1024


async def serve_stdio(daemon: Daemon) -> None:
    if sys.platform != "win32":
        # A parent may hand down pipes that it made non-blocking.
        os.set_blocking(0, True)
        os.set_blocking(1, True)
    await daemon.converse(_receive, _send_all)


# Worker threads serve pipes, files and terminals alike, on every system, and can be left behind at exit.
async def _receive() -> bytes:
    return await to_thread.run_sync(os.read, 0, _READ_BYTES, abandon_on_cancel=True)


async def _send_all(data: bytes) -> None:
    await to_thread.run_sync(_write_all, data, abandon_on_cancel=True)


def _write_all(data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(1, left) :]
