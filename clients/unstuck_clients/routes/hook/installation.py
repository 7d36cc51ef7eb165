"""Tells whether a running daemon is of an installation that has since been upgraded, moved or removed."""

# ruff: noqa: PTH116, PTH123
import json
import os

from ... import launch


def _installed_at(path: str) -> int:
    return os.stat(path).st_mtime_ns


def record(socket: str) -> None:
    with open(f"{socket}.installation", "w") as file:
        json.dump([launch.__file__, _installed_at(launch.__file__)], file)


def is_outdated(socket: str) -> bool:
    """Of two copies side by side, the later one serves both, so that they do not take turns."""
    try:
        with open(f"{socket}.installation") as file:
            path, then = json.load(file)
        return bool(_installed_at(path) != then or _installed_at(launch.__file__) > then)
    except (OSError, ValueError):
        return True
