"""What every format is turned into."""

from dataclasses import dataclass, field

from unstuck_protocol.reports import Params

from ..fields import Tokens

# Each run is replayed in a session of its own, so the name does not matter.
SESSION = "scan"


class Unreadable(Exception):
    """The message says why, in words that can follow a file's name."""


class NoConversation(Unreadable):
    """The file is sound, and shows no sign of an agent's work."""


@dataclass(frozen=True)
class Note:
    """Something to tell the person, though the file was read as its host would read it."""

    text: str


@dataclass(slots=True)
class Step:
    """One message, as the reports that it causes."""

    reports: list[Params] = field(default_factory=list)
    tokens: Tokens | None = None
    time: float | None = None
    # A script started the agent again here, with a prompt that its log does not show.
    restart: bool = False


@dataclass(slots=True)
class Run:
    """`notes` tell the person what was left out."""

    steps: list[Step]
    id: str | int | None = None
    notes: list[str] = field(default_factory=list)
    host: str | None = None
    # The host may have saved it in two files, under the same id.
    saved_twice: bool = False
    # Why finding no loop in it would prove nothing.
    unread: str | None = None
