"""What the supervisor may do to the command, and all that it hears of it."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from .inner_stops import InnerStop


class Output(Struct, frozen=True):
    """Already passed on. Empty while the command is held up by whoever reads our output."""

    data: bytes
    stderr: bool = False


class Exited(Struct, frozen=True):
    """The command's status as a shell gives it. None of its output follows."""

    status: int


class Interrupted(Struct, frozen=True):
    """We got this signal. SIGPIPE stands for a closed stdout."""

    signal: int


News = Output | Exited | Interrupted | None


class Launcher(Protocol):
    def now(self) -> float:
        """Unix time that never jumps."""

    def start(self, argv: Sequence[str], *, resumed: bool) -> None:
        """Raises OSError if the command cannot start."""

    def wait(self, deadline: float) -> News:
        """None when the deadline, which may be infinite, has come."""

    def end(self, signal: int) -> None:
        """Sends the command and its descendants the signal, and kills what is left after a while."""

    def inner_stop(self) -> InnerStop | None:
        """The stop that a guard inside the command has reported, if any."""

    def print_answer(self, stop: str | None = None) -> None:
        """Nothing will replace the last launch's answer, so one that was held back is due."""
