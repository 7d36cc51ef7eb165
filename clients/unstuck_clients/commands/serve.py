"""`unstuck serve`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from unstuck import InvalidInput
from unstuck_protocol.framing import FRAMINGS

from ..routes.reachable import socket_for_commands
from .options import settings_option


@click.command()
@click.option(
    "--framing",
    type=click.Choice(list(FRAMINGS), case_sensitive=False),
    default="lines",
    show_default=True,
    help="One message a line, or Content-Length headers.",
)
@click.option("--socket", type=click.Path(path_type=Path), help="Serve many connections on this Unix socket.")
@click.option(
    "--idle-exit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="With --socket: exit after this long with no connection, unless a session is off or stopped.",
)
@click.option(
    "--journal",
    is_flag=True,
    envvar="UNSTUCK_SERVE_JOURNAL",
    show_envvar=True,
    help="Record corrections, stops and retries for `unstuck log`.",
)
@settings_option
@click.option("--verbose", is_flag=True, help="Log each detection to stderr.")
def serve(
    framing: str,
    socket: Path | None,
    idle_exit: float | None,
    journal: bool,
    flags: dict[str, Any],
    verbose: bool,
) -> None:
    """Speak JSON-RPC on stdin and stdout, for a host to report to."""
    from unstuck import server
    from unstuck.for_clients import Session

    from ..journal import RecordedSession
    from ..routes.adapter_session import AdapterSession

    if idle_exit and not socket:
        raise click.UsageError("--idle-exit goes with --socket")
    if socket and sys.platform == "win32":
        raise click.UsageError("--socket needs Unix sockets")
    # Our adapters set this.
    side_socket = socket_for_commands() if os.environ.get("UNSTUCK_SERVE_REACHABLE") and not socket else None
    try:
        server.serve(
            framing=framing,
            socket=socket,
            idle_exit_s=idle_exit,
            flags=flags,
            verbose=verbose,
            sessions=(RecordedSession if socket else AdapterSession) if journal else Session,
            side_socket=side_socket,
        )
    except InvalidInput as error:
        raise click.UsageError(str(error)) from None
