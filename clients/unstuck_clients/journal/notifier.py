"""Runs the person's `notify_command`, and never waits for it."""

import json
import subprocess
import tempfile
import threading
from datetime import UTC, datetime

import msgspec

from unstuck.for_clients import NotifyCommand
from unstuck_protocol import GaveUp, Stopped

from .. import hosts
from ..enclosing_run import outside_any_run
from ..printable import printable
from .entry import Whereabouts

TIME_LIMIT_S = 60


def event_line(event: msgspec.Struct, where: Whereabouts, now: float, **more: str) -> bytes:
    """The event, with when and where it happened."""
    time = datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds")
    place = {"time": time, "host": where.host, "session_id": where.session, "folder": where.folder}
    return json.dumps(msgspec.to_builtins(event) | place | more).encode() + b"\n"


def notify(command: NotifyCommand, event: Stopped | GaveUp, where: Whereabouts, now: float) -> str | None:
    """Returns what to tell the person if it could not be started."""
    did, why = (
        ("stopped", event.detection.summary) if isinstance(event, Stopped) else ("gave up on", event.reason)
    )
    agent = where.host if where.host in hosts.names("install") else "the agent"
    place = f" in {where.folder}" if where.folder else ""
    text = printable(f"unstuck {did} {agent}{place}: {why}")
    try:
        # Unlike a pipe, a file takes the event whether or not it is read.
        with tempfile.TemporaryFile() as stdin:
            stdin.write(event_line(event, where, now, text=text))
            stdin.seek(0)
            process = subprocess.Popen(
                command.argv,
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=command.folder,
                env=outside_any_run(),
                start_new_session=True,
            )
    except (OSError, ValueError) as error:
        return f"notify_command could not be started: {getattr(error, 'strerror', error)}."
    threading.Thread(target=_reap, args=[process], daemon=True).start()
    return None


def _reap(process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(TIME_LIMIT_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
