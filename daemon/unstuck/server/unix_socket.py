"""Many connections on a Unix socket that only its owner can reach."""

import contextlib
import os
import time
from pathlib import Path

import anyio
from anyio.abc import SocketListener, SocketStream

from ..refusal import InvalidInput
from .daemon import Daemon

MAX_CONNECTIONS = 256


class SocketServer:
    def __init__(self, daemon: Daemon, path: Path, idle_exit_s: float | None) -> None:
        self._daemon = daemon
        self._path = path
        self._idle_exit_s = idle_exit_s
        self._room = anyio.Semaphore(MAX_CONNECTIONS)
        self._quiet_since = time.monotonic()

    async def serve(self) -> None:
        listener = await self._listen()
        async with listener, anyio.create_task_group() as connections, anyio.create_task_group() as door:
            door.start_soon(self._accept, listener, connections)
            if self._idle_exit_s is not None:
                door.start_soon(self._stop_when_idle, self._idle_exit_s)
            try:
                await self._daemon.stopping.wait()
            finally:
                self._path.unlink(missing_ok=True)
            door.cancel_scope.cancel()

    async def _listen(self) -> SocketListener:
        # Listening replaces a socket that is left over, so make sure that this one is.
        with contextlib.suppress(OSError):
            async with await anyio.connect_unix(self._path):
                raise InvalidInput(f"another daemon is listening on {self._path}")
        mask = os.umask(0o177)
        try:
            return await anyio.create_unix_listener(self._path)
        except OSError as error:
            raise InvalidInput(f"cannot listen on {self._path}: {error.strerror or error}") from None
        finally:
            os.umask(mask)

    async def _accept(self, listener: SocketListener, connections: anyio.abc.TaskGroup) -> None:
        while True:
            await self._room.acquire()
            connections.start_soon(self._converse, await listener.accept())

    async def _converse(self, stream: SocketStream) -> None:
        async def receive() -> bytes:
            try:
                return await stream.receive()
            except anyio.EndOfStream:
                return b""

        async with stream:
            await self._daemon.converse(receive, stream.send)
        self._quiet_since = time.monotonic()
        self._room.release()

    async def _stop_when_idle(self, idle_exit_s: float) -> None:
        entries = self._daemon.router.hub.table.entries
        while True:
            left = self._quiet_since + idle_exit_s - time.monotonic()
            # The accepting task always holds one place.
            connected = self._room.value < MAX_CONNECTIONS - 1
            if left <= 0 and not connected and not any(entry.must_stay for entry in entries.values()):
                self._daemon.stopping.set()
                return
            await anyio.sleep(left if left > 0 else idle_exit_s)
