"""What all requests share."""

import os
from dataclasses import dataclass
from pathlib import Path

import httpx2
from platformdirs import user_state_path

from unstuck.for_clients import Config

from ...journal import RecordedSession, Whereabouts
from .amendments import Amendments
from .console import Console
from .conversation import Conversation
from .conversations import Conversations
from .recovery import Recovery
from .upstream import Upstream


@dataclass(frozen=True)
class Services:
    upstream: Upstream
    conversations: Conversations
    amendments: Amendments
    console: Console
    recovery: Recovery

    @classmethod
    def start(cls, url: httpx2.URL, config: Config, recovery: Recovery, state: Path | None) -> "Services":
        console, folder = Console(), str(Path.cwd())
        path = state or user_state_path("unstuck", appauthor=False) / "proxy.sqlite"
        amendments = Amendments(path, console.notice)

        def begin(scope: str) -> Conversation:
            session = RecordedSession(f"proxy:{os.urandom(4).hex()}", config)
            session.whereabouts = Whereabouts("proxy", session.name.removeprefix("proxy:"), folder)
            return Conversation(session, scope, amendments, console.show)

        return cls(Upstream(url, config, console.show), Conversations(begin), amendments, console, recovery)
