"""The one server that the proxy talks to, and asking it again after an error that passes."""

from collections.abc import AsyncIterator

import anyio
import httpx2

from unstuck.for_clients import Config
from unstuck_protocol import RunEnd

from ...journal import Whereabouts
from .caller import Caller, Headers, end_to_end
from .console import Console
from .retries import RequestRetries

_MAX_ERROR_BYTES = 64 * 1024
_WAIT_HEADERS = ("retry-after-ms", "retry-after")
# A local model may think for many minutes, and it is for the agent to lose patience.
_TIMEOUTS = httpx2.Timeout(None, connect=10).as_dict()


class Reply:
    """The upstream's response. What is read ahead is still part of `raw`."""

    def __init__(self, response: httpx2.Response) -> None:
        self.status = response.status_code
        self.headers = response.headers
        self.error = ""
        self._response = response
        self._raw = response.aiter_raw()
        self._ahead = bytearray()

    @property
    def refuses_form(self) -> bool:
        """Local servers answer 500 when their chat template objects to the order of the roles."""
        return self.status in (400, 422) or (self.status == 500 and "role" in self.error.lower())

    async def read(self, max_bytes: int) -> bytes:
        """The whole body, or at least `max_bytes` of it."""
        while len(self._ahead) < max_bytes and (chunk := await anext(self._raw, None)) is not None:
            self._ahead += chunk
        return bytes(self._ahead)

    async def raw(self) -> AsyncIterator[bytes]:
        if self._ahead:
            yield bytes(self._ahead)
        async for chunk in self._raw:
            yield chunk

    def plain(self) -> AsyncIterator[bytes]:
        """The body without its compression."""
        return self._response.aiter_bytes() if "content-encoding" in self.headers else self._raw

    async def close(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._response.aclose()


def decoded(body: bytes, headers: httpx2.Headers, max_bytes: int) -> bytes | None:
    """None for a body that is too large once decompressed, or broken."""
    if "content-encoding" not in headers:
        return body
    plain = bytearray()
    try:
        for chunk in httpx2.Response(200, headers=headers, stream=httpx2.ByteStream(body)).iter_bytes():
            plain += chunk
            if len(plain) > max_bytes:
                return None
    except httpx2.DecodingError:
        return None
    return bytes(plain)


class Upstream:
    def __init__(self, url: httpx2.URL, config: Config, console: Console) -> None:
        self._console = console
        self._url = url
        self.path = url.path.rstrip("/")
        self._config = config
        # A bare transport follows no redirect, keeps no cookie, and heeds no proxy in the environment.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=4)
        self.transport = httpx2.AsyncHTTPTransport(limits=limits)

    async def send(self, caller: Caller, headers: Headers, body: bytes | AsyncIterator[bytes]) -> Reply:
        target = self._url.raw_path.rstrip(b"/") + caller.target
        request = httpx2.Request(
            caller.method,
            self._url,
            headers=headers,
            content=body,
            extensions={"timeout": _TIMEOUTS, "target": target},
        )
        try:
            return Reply(await self.transport.handle_async_request(request))
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            self._console.notice(f"Cannot connect to {self._url.netloc.decode()}. Is the upstream running?")
            raise

    async def persist(
        self, caller: Caller, headers: Headers, body: bytes, where: Whereabouts, *, amended: bool = False
    ) -> Reply:
        """Sends the request until it succeeds, fails for good, or has been failing for too long."""
        retries = RequestRetries(self._config, where, self._console.show)
        while True:
            outcome, failure = await self._try(caller, headers, body)
            delay_s = None
            if failure and not (amended and isinstance(outcome, Reply) and outcome.refuses_form):
                delay_s = retries.failed(failure)
            elif isinstance(outcome, Reply) and outcome.status < 400:
                retries.succeeded()
            if delay_s is not None:
                await anyio.sleep(delay_s)
            elif isinstance(outcome, Reply):
                return outcome
            else:
                raise outcome

    async def _try(
        self, caller: Caller, headers: Headers, body: bytes
    ) -> tuple[Reply | httpx2.TransportError, RunEnd | None]:
        try:
            reply = await self.send(caller, headers, body)
            if reply.status < 400:
                return reply, None
            start = await reply.read(_MAX_ERROR_BYTES)
        except httpx2.TransportError as error:
            return error, RunEnd("", error=f"Connection error: {error}")
        reply.error = (decoded(start, reply.headers, _MAX_ERROR_BYTES) or b"").decode(errors="replace")
        if len(start) >= _MAX_ERROR_BYTES or reply.headers.get("x-should-retry") == "false":
            return reply, None
        waits = (f"{name}: {reply.headers[name]}" for name in _WAIT_HEADERS if name in reply.headers)
        return reply, RunEnd("", error="\n".join([*waits, reply.error]), status=reply.status)


async def relay(reply: Reply, caller: Caller) -> None:
    """Passes a response on as it is."""
    await caller.begin(reply.status, end_to_end(reply.headers.raw))
    async for chunk in reply.raw():
        await caller.write(chunk)
    await caller.end()
