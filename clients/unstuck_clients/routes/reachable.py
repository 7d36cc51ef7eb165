"""Lets `unstuck status` and its kin reach a daemon that an adapter has started for itself."""

import contextlib
import os
import socket
import sys
from pathlib import Path

from .hook.runtime import Fault, enter_folder


def socket_for_commands() -> Path | None:
    """None where there can be none, which costs only those commands."""
    if sys.platform == "win32":
        return None
    with contextlib.suppress(Fault, OSError), contextlib.chdir(Path()):
        enter_folder()
        remove_dead_sockets("adapter-*.sock")
        return Path.cwd() / f"adapter-{os.getpid()}.sock"
    return None


def remove_dead_sockets(pattern: str) -> None:
    """A process that is killed leaves its socket in the working folder."""
    for path in Path().glob(pattern):
        with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
            probe.setblocking(False)
            try:
                probe.connect(path.name)
            except ConnectionRefusedError:
                path.unlink()
