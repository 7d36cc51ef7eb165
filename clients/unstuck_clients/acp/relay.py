"""Runs the agent, and carries bytes between it and the editor."""

import subprocess
from collections.abc import Mapping, Sequence
from typing import Any


def relay(command: Sequence[str], flags: Mapping[str, Any]) -> int:
    return subprocess.call(command)
