"""Rebuilds the output that the person asked for from a host's JSON stream, which `run` needs to see."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from ..formats.fields import Record


class Printed(NamedTuple):
    stdout: str = ""
    stderr: str = ""


class Printer(ABC):
    """The answer is held back, since a retry or a correction may yet replace it."""

    # The flags that make the host print its stream, in place of any that chose the output.
    streams: Sequence[str]

    def __init__(self) -> None:
        self._answer = Printed()

    @abstractmethod
    def take(self, record: Record) -> Printed | None:
        """What the host would have printed at once."""

    def answer(self, stop: str | None = None) -> Printed:
        """What it would have printed last. `stop` says why we ended it, and voids a parting answer."""
        answer, self._answer = self._answer, Printed()
        return Printed() if stop else answer


def line(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"
