"""`unstuck serve`: puts the daemon together and runs it."""

import contextlib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import anyio

from unstuck_protocol.framing import FRAMINGS

from ..refusal import InvalidInput
from ..session.session import Session
from ..settings.files import load_config
from .daemon import Daemon
from .hub import Hub
from .log import Log
from .router import Router
from .stdio import serve_stdio
from .table import SessionTable
from .unix_socket import SocketServer

_IMPORTED_LATE = ("importlib.metadata", "platformdirs", "re2", "structlog", "tomlkit")


def serve(
    *,
    framing: str,
    socket: Path | None,
    idle_exit_s: float | None,
    flags: Mapping[str, Any],
    verbose: bool,
    sessions: type[Session] = Session,
    side_socket: Path | None = None,
) -> None:
    log = Log(verbose=verbose)
    # Our own routes bring a session of their own. Any other host gets no text unless it asks.
    labels = sessions is not Session
    table = SessionTable(lambda cwd: load_config(cwd or Path(), flags, labels=labels), sessions)
    for warning in table.default_config.warnings:
        log("warning", warning)

    if socket:
        _import_the_rest()

    async def run() -> None:
        daemon = Daemon(Router(Hub(table, log)), FRAMINGS[framing])
        async with anyio.create_task_group() as tasks:
            await tasks.start(daemon.stop_on_signal)
            tasks.start_soon(daemon.keep_time)
            if side_socket:
                tasks.start_soon(_serve_beside, SocketServer(daemon, side_socket, None))
            await (SocketServer(daemon, socket, idle_exit_s).serve() if socket else serve_stdio(daemon))
            tasks.cancel_scope.cancel()

    try:
        anyio.run(run)
    except* InvalidInput as refusals:
        raise refusals.exceptions[0] from None
    finally:
        log.close()


def _import_the_rest() -> None:
    """A shared daemon may outlive its installation, so it loads now what others load at need."""
    for name in _IMPORTED_LATE:
        import_module(name)


async def _serve_beside(server: SocketServer) -> None:
    """The host on stdio is served whether or not others can connect."""
    with contextlib.suppress(InvalidInput):
        await server.serve()
