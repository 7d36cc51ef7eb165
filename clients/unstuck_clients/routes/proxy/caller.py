"""The agent's end of one HTTP exchange."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any

import anyio
import httpx2

Headers = list[tuple[bytes, bytes]]

_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer"
    b" transfer-encoding upgrade expect host http2-settings".split()
)


def end_to_end(headers: Iterable[tuple[bytes, bytes]], *without: bytes) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _HOP_BY_HOP.union(without)]


class Caller:
    def __init__(
        self, scope: Any, receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
    ) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.target: bytes = scope["raw_path"] + (b"?" + query if (query := scope["query_string"]) else b"")
        self.headers = httpx2.Headers(list(scope["headers"]))
        self.began = False
        self.hung_up = anyio.CancelScope()
        self._receive, self._send = receive, send
        self._read: list[bytes] = []
        self._all_read = anyio.Event()

    async def read(self, max_bytes: int) -> bytes | None:
        """The whole body, or None if it is longer. Then `body` still gives all of it."""
        size = 0
        while not self._all_read.is_set() and size <= max_bytes:
            self._read.append(await self._next_chunk())
            size += len(self._read[-1])
        if size > max_bytes:
            return None
        whole, self._read = b"".join(self._read), []
        return whole

    async def body(self) -> AsyncIterator[bytes]:
        while self._read:
            yield self._read.pop(0)
        while not self._all_read.is_set():
            yield await self._next_chunk()

    async def _next_chunk(self) -> bytes:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            self.hung_up.cancel()
            await anyio.sleep_forever()
        if not message.get("more_body"):
            self._all_read.set()
        return bytes(message.get("body", b""))

    async def watch_for_hang_up(self) -> None:
        await self._all_read.wait()
        await self._receive()
        self.hung_up.cancel()

    async def begin(self, status: int, headers: Headers) -> None:
        self.began = True
        await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def write(self, data: bytes) -> None:
        """Waits while the agent is not reading."""
        await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def end(self, data: bytes = b"") -> None:
        """A response that is left without this breaks off, as the upstream's did."""
        await self._send({"type": "http.response.body", "body": data})

    async def answer(self, status: int, payload: object) -> None:
        body = json.dumps(payload).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await self.begin(status, headers)
        await self.end(body)
