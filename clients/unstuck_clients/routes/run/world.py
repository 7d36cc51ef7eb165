"""All that the supervisor may ask of the world outside, and all that it hears from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Output:
    """Already passed on. Empty while the command is held up by whoever reads our output."""

    data: bytes
    stderr: bool = False


@dataclass(frozen=True)
class Exited:
    """The command's status as a shell gives it. None of its output follows."""

    status: int


@dataclass(frozen=True)
class Interrupted:
    """We got this signal. SIGPIPE stands for a closed stdout."""

    signal: int


News = Output | Exited | Interrupted | None


class World(Protocol):
    def now(self) -> float:
        """Unix time that never jumps."""

    def start(self, argv: Sequence[str], *, resumed: bool) -> None:
        """Raises OSError if the command cannot start."""

    def wait(self, deadline: float) -> News:
        """None when the deadline, which may be infinite, has come."""

    def end(self, signal: int) -> None:
        """Sends the command and its descendants the signal, and kills what is left after a while."""
