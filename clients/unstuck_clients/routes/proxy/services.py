"""What all requests share."""

from dataclasses import dataclass
from pathlib import Path

import httpx2
from platformdirs import user_state_path

from unstuck import Event

from .amendments import Amendments
from .console import Console
from .conversation import Conversation
from .conversations import Conversations
from .recovery import Recovery
from .sessions import Sessions
from .upstream import Upstream


@dataclass(frozen=True)
class Services:
    upstream: Upstream
    conversations: Conversations
    amendments: Amendments
    console: Console
    recovery: Recovery

    @classmethod
    def start(cls, url: httpx2.URL, sessions: Sessions, recovery: Recovery, state: Path | None) -> "Services":
        console = Console()
        path = state or user_state_path("unstuck", appauthor=False) / "proxy.sqlite"
        amendments = Amendments(path, console.notice)

        def publish(events: list[Event]) -> None:
            console.show(sessions.save(events))

        def begin(scope: str) -> Conversation:
            return Conversation(sessions.open(), scope, amendments, publish)

        upstream = Upstream(url, sessions.config, console)
        return cls(upstream, Conversations(begin), amendments, console, recovery)
