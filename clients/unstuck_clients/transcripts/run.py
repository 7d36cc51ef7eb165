"""What every format is turned into."""

from dataclasses import dataclass, field

from unstuck_protocol.reports import Params

# Each run is replayed in a session of its own, so the name does not matter.
SESSION = "scan"


class Unreadable(Exception):
    """The message says why, in words that can follow a file's name."""


@dataclass(slots=True)
class Step:
    """One message, as the reports that it causes. `tokens` is what the model read and wrote for it."""

    reports: list[Params] = field(default_factory=list)
    tokens: int | None = None


@dataclass(slots=True)
class Run:
    steps: list[Step]
    id: str | int | None = None
