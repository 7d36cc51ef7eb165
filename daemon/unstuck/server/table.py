"""The daemon's sessions: how many there may be, and when they expire."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from unstuck_protocol import Capabilities, Event
from unstuck_protocol.envelope import LIMIT_EXCEEDED, RpcError
from unstuck_protocol.requests import Question

from ..session.door import Input, Timeout
from ..session.session import Session
from ..settings.saving import save_allowed
from ..settings.values import Config
from .peer import Peer

MAX_SESSIONS = 10_000
IDLE_EXPIRY_S = 3600.0


@dataclass(slots=True)
class Asked:
    """A question that is out with the host."""

    question: Question
    id: str
    peer: Peer
    expires: float
    # Sends the events of the report that raised the question, once the answer has added its own.
    deliver: Callable[[list[Event]], None]


@dataclass(slots=True)
class Entry:
    session: Session
    # The connection that last reported, which gets questions and the events from timers.
    owner: Peer
    active_at: float
    capabilities: Capabilities
    cwd: str | None = None
    asked: Asked | None = None
    # Reports held back by a question: how to go on with each, and its size.
    waiting: deque[tuple[Callable[[float], None], int]] = field(default_factory=deque)

    def handle(self, message: Input, now: float) -> list[Event]:
        """For what may be the person's `allow --save`."""
        events = self.session.handle(message, now)
        return save_allowed(events, Path(self.cwd or "")) if events else events

    @property
    def deadline(self) -> float | None:
        if self.asked:
            return self.asked.expires
        # A round that is due waits for a connection to send it to.
        return self.session.deadline if self.owner.connected else None

    @property
    def must_stay(self) -> bool:
        """Forgetting the session would switch it back on, lift its stop or end its rounds."""
        view = self.session.view
        # A session that its settings switch off would come back off.
        return (view.state == "off" and view.settings.enabled) or view.state == "stopped" or view.in_rounds

    def is_idle(self, now: float) -> bool:
        view = self.session.view
        return now - max(self.active_at, view.retry_due or 0.0) >= IDLE_EXPIRY_S and not view.in_rounds


class SessionTable:
    def __init__(self, load_config: Callable[[Path | None], Config], kind: type[Session] = Session) -> None:
        """`load_config` takes a project's folder, or None for the daemon's own."""
        self._load_config = load_config
        self._kind = kind
        self.default_config = load_config(None)
        self.entries: dict[str, Entry] = {}

    def open(self, name: str, peer: Peer, now: float) -> Entry:
        if name not in self.entries:
            if len(self.entries) >= MAX_SESSIONS:
                raise RpcError(
                    LIMIT_EXCEEDED, f"Too many sessions: the limit is {MAX_SESSIONS:,}; close some"
                )
            config = self.default_config.under(Config(peer.settings))
            self.entries[name] = Entry(
                self._kind(name, config, peer.capabilities), peer, now, peer.capabilities
            )
        entry = self.entries[name]
        entry.active_at = now
        return entry

    def config_for(self, cwd: str, peer: Peer) -> Config:
        return self._load_config(Path(cwd)).under(Config(peer.settings))

    def expire(self, now: float) -> None:
        """An idle session that somebody set up keeps that, and loses its evidence, unless room is short."""
        crowded = len(self.entries) >= MAX_SESSIONS
        for name, entry in list(self.entries.items()):
            if not entry.is_idle(now):
                continue
            set_up = entry.session.view.customised or entry.cwd
            if entry.must_stay or (set_up and not crowded):
                entry.session.handle(Timeout.IDLE, now)
            else:
                del self.entries[name]
