"""Listens on loopback until the process is told to end."""

import socket
from asyncio import selector_events
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import anycorn
import anyio
import httpx2

from unstuck import InvalidInput

from .app import App
from .recovery import DEFAULT_RECOVERY, Recovery
from .services import Services
from .sessions import Sessions


def serve(
    upstream: str,
    port: int,
    flags: Mapping[str, Any],
    on_listening: Callable[[str], None],
    *,
    recovery: Recovery = DEFAULT_RECOVERY,
    state: Path | None = None,
) -> None:
    """`on_listening` gets the proxy's URL. Port 0 takes a free one. `state` is the file of amendments."""
    url = _checked(upstream)
    sessions = Sessions(Path.cwd(), flags)
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as error:
        raise InvalidInput(f"--port: cannot listen on {port}: {error.strerror}") from None
    port = listener.getsockname()[1]
    if url.host in ("127.0.0.1", "localhost") and url.port == port:
        listener.close()
        raise InvalidInput("--upstream: that is the proxy's own address")
    services = Services.start(url, sessions, recovery, state)
    for warning in sessions.config.warnings:
        services.console.notice(warning)
    _read_in_small_pieces()
    try:
        anyio.run(_run, listener, services, lambda: on_listening(f"http://127.0.0.1:{port}"))
    except KeyboardInterrupt:
        # It came in the moment before the server took the signal over.
        pass
    finally:
        services.conversations.close()


def _read_in_small_pieces() -> None:
    """asyncio allocates 256 KiB for each read, which fragments the heap, and has no setting for it."""
    if transport := getattr(selector_events, "_SelectorTransport", None):
        transport.max_size = 16 * 1024


def _checked(upstream: str) -> httpx2.URL:
    try:
        url = httpx2.URL(upstream.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or url.userinfo:
        raise InvalidInput(
            "--upstream: expected a URL like http://127.0.0.1:8080, with no password and no query"
        )
    return url


async def _run(listener: socket.socket, services: Services, on_listening: Callable[[], None]) -> None:
    config = anycorn.Config()
    config.bind = [f"fd://{listener.detach()}"]
    config.backlog = 1024
    config.errorlog = None
    config.include_date_header = config.include_server_header = False
    config.h11_max_incomplete_size = 64 * 1024
    # Longer than clients keep an idle connection, so that none is closed just as it is used again.
    config.keep_alive_timeout = 620
    config.graceful_timeout = 1
    async with services.upstream.transport, anyio.create_task_group() as tasks:
        await tasks.start(anycorn.serve, App(services), config)
        on_listening()
