"""A model server and a client on bare asyncio, cheap enough not to disturb what is measured between them."""

import asyncio
import json
import re
from contextlib import suppress

_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_IDENTITY = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}


def event(delta, finish=None):
    chunk = _IDENTITY | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
    return b"data: %s\n\n" % json.dumps(chunk).encode() + (b"data: [DONE]\n\n" if finish else b"")


def _length(head):
    found = re.search(rb"(?i)content-length: *(\d+)", head)
    return int(found[1]) if found else 0


class Upstream:
    """`answer` is an async generator from a request's body to events."""

    async def start(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    async def _serve(self, reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while True:
                body = await reader.readexactly(_length(await reader.readuntil(b"\r\n\r\n")))
                if b'"messages"' not in body:
                    writer.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
                    continue
                writer.write(_HEAD)
                async for data in self.answer(body):
                    writer.write(b"%x\r\n%s\r\n" % (len(data), data))
                    await writer.drain()
                writer.write(b"0\r\n\r\n")
        writer.close()


class Client:
    """One connection, which is kept between requests."""

    def __init__(self, port):
        self._port, self._connection = port, None

    async def ask(self, messages, path=b"/v1/chat/completions"):
        """Yields the pieces of the response's body, whatever its status."""
        body = json.dumps({"model": "scripted", "stream": True, "messages": messages}).encode()
        if self._connection is None or self._connection[0].at_eof():
            self.close()
            self._connection = await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._connection
        writer.write(
            b"POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer sk-dummy\r\n"
            b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (path, len(body), body)
        )
        if length := _length(await reader.readuntil(b"\r\n\r\n")):
            yield await reader.readexactly(length)
            return
        while size := int(await reader.readline(), 16):
            yield (await reader.readexactly(size + 2))[:-2]
        await reader.readline()

    async def whole(self, messages):
        return b"".join([piece async for piece in self.ask(messages)])

    def close(self):
        if self._connection:
            self._connection[1].close()
