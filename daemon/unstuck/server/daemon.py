"""The daemon's tasks: a reader and a writer for each connection, and one clock for all timers."""

import contextlib
import signal
import time
from collections.abc import Awaitable, Callable
from itertools import islice
from operator import length_hint

import anyio
import anyio.abc
import anyio.lowlevel

from unstuck_protocol.framing import Framing

from .peer import Peer
from .router import Router

# A chunk is handled in slices, so that a flood on one connection leaves room for the others.
_FRAMES_PER_SLICE = 1024
_LAST_WORDS_S = 5.0

Receive = Callable[[], Awaitable[bytes]]
SendAll = Callable[[bytes], Awaitable[None]]


class _Bell:
    """Wakes whoever waits; ringing with nobody waiting does nothing."""

    def __init__(self) -> None:
        self._event: anyio.Event | None = None

    def ring(self) -> None:
        if self._event:
            self._event.set()
            self._event = None

    async def wait(self) -> None:
        self._event = self._event or anyio.Event()
        await self._event.wait()


class Daemon:
    def __init__(self, router: Router, new_framing: Callable[[], Framing]) -> None:
        self.router = router
        self.stopping = anyio.Event()
        self._new_framing = new_framing
        self._deadline_moved = _Bell()

    async def keep_time(self) -> None:
        hub = self.router.hub
        while True:
            hub.tick(time.time())
            # Bounded, since the wall clock can jump.
            with anyio.move_on_after(min(hub.deadline - time.time(), 60.0)):
                await self._deadline_moved.wait()

    async def stop_on_signal(self, *, task_status: anyio.abc.TaskStatus[None]) -> None:
        # Windows has no signal receiver; there a signal ends the process by itself.
        with contextlib.ExitStack() as stack:
            try:
                signals = stack.enter_context(anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT))
            except NotImplementedError:
                task_status.started()
                return
            task_status.started()
            async for _ in signals:
                self.stopping.set()

    async def converse(self, receive: Receive, send_all: SendAll) -> None:
        """Serves one connection until it ends or the daemon stops. `receive` gives b"" at the end."""
        output, drained = _Bell(), _Bell()
        peer = Peer(self._new_framing(), output.ring)
        reading, writing = anyio.CancelScope(), anyio.CancelScope()
        input_ended = False

        async def write() -> None:
            with writing, contextlib.suppress(OSError, anyio.BrokenResourceError):
                while (chunk := peer.take_output()) or not input_ended:
                    drained.ring()
                    await (send_all(chunk) if chunk else output.wait())
            peer.connected = False
            tasks.cancel_scope.cancel()

        async def wind_down_when_stopping() -> None:
            await self.stopping.wait()
            reading.cancel()
            writing.deadline = anyio.current_time() + _LAST_WORDS_S

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(write)
            tasks.start_soon(wind_down_when_stopping)
            try:
                with reading, contextlib.suppress(OSError, anyio.BrokenResourceError):
                    await self._read(peer, receive, drained)
            finally:
                self.router.hub.give_up_on(peer, time.time())
                self._deadline_moved.ring()
                input_ended = True
                output.ring()

    async def _read(self, peer: Peer, receive: Receive, drained: _Bell) -> None:
        hub = self.router.hub
        while True:
            chunk = await receive()
            frames = iter(peer.framing.feed(chunk) if chunk else peer.framing.finish())
            while length_hint(frames):
                while peer.clogged:
                    await drained.wait()
                deadline = hub.deadline
                self.router.receive(peer, islice(frames, _FRAMES_PER_SLICE), time.time())
                if hub.deadline < deadline:
                    self._deadline_moved.ring()
                if self.router.shutting_down:
                    self.stopping.set()
                    return
                if length_hint(frames):
                    await anyio.lowlevel.checkpoint()
            if not chunk:
                return
