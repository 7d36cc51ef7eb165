"""What every format is turned into."""

from dataclasses import dataclass, field
from typing import NamedTuple

from unstuck_protocol.reports import Params

# Each run is replayed in a session of its own, so the name does not matter.
SESSION = "scan"


class Unreadable(Exception):
    """The message says why, in words that can follow a file's name."""


@dataclass(frozen=True)
class Note:
    """Something to tell the person, though the file was read as its host would read it."""

    text: str


class Tokens(NamedTuple):
    """`read` includes what came from the provider's cache."""

    read: int
    written: int


@dataclass(slots=True)
class Step:
    """One message, as the reports that it causes."""

    reports: list[Params] = field(default_factory=list)
    tokens: Tokens | None = None


@dataclass(slots=True)
class Run:
    """`notes` tell the person what was left out."""

    steps: list[Step]
    id: str | int | None = None
    notes: list[str] = field(default_factory=list)
