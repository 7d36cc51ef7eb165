"""The journal's one way in."""

import time

from unstuck.for_clients import Config, Input, Session, describe_fault
from unstuck_protocol import (
    Capabilities,
    Event,
    Notice,
    Replied,
    RunEnd,
    SessionClose,
    SessionConfigure,
    StreamDelta,
)

from .entry import Whereabouts
from .outcomes import Outcomes
from .store import JournalError, write_entries

# Entries that could not be written are tried again with the next and at a run's end, up to this many.
_MOST_UNWRITTEN = 100


class RecordedSession(Session):
    """A session that keeps the journal. A route sets `whereabouts`, or sends them in `session/configure`."""

    def __init__(self, name: str, config: Config | None = None, host: Capabilities | None = None) -> None:
        super().__init__(name, config, host)
        self.whereabouts = Whereabouts(session=name)
        self._outcomes = Outcomes()
        self._has_complained = False

    def handle(self, message: Input, now: float) -> list[Event]:
        events = super().handle(message, now)
        if isinstance(message, SessionConfigure):
            self._locate(message)
        if not events and (type(message) is StreamDelta or not self._outcomes.waiting):
            return events
        try:
            self._record(message, events)
        except Exception as fault:
            self._complain(events, str(fault) if isinstance(fault, JournalError) else describe_fault(fault))
        return events

    def _locate(self, told: SessionConfigure) -> None:
        known = self.whereabouts
        known.folder, known.transcript = told.cwd or known.folder, told.transcript or known.transcript
        if told.host:
            # A daemon that several hosts share puts the host before each session's name.
            known.host, known.session = told.host, self.name.removeprefix(f"{told.host}:")

    def _record(self, message: Input, events: list[Event]) -> None:
        view, outcomes, known = self.view, self._outcomes, self.whereabouts
        unwritten = len(outcomes.changed), len(outcomes.withdrawn)
        # A route may keep its sessions on a clock that knows no date.
        outcomes.follow(message, events, view, time.time())
        has_news = events or (len(outcomes.changed), len(outcomes.withdrawn)) != unwritten
        if not (has_news or isinstance(message, RunEnd | SessionClose)):
            return
        outcomes.changed = dict.fromkeys(list(outcomes.changed)[-_MOST_UNWRITTEN:])
        del outcomes.withdrawn[:-_MOST_UNWRITTEN]
        for entry in outcomes.changed:
            entry.host, entry.session = known.host, known.session
            entry.folder, entry.transcript = known.folder, known.transcript
        if view.settings.journal and (outcomes.changed or outcomes.withdrawn):
            write_entries(outcomes.changed, outcomes.withdrawn)
        outcomes.changed, outcomes.withdrawn = {}, []

    def _complain(self, events: list[Event], cause: str) -> None:
        if not self._has_complained:
            self._has_complained = True
            notice = Notice(*self.view.stamp, f"The journal cannot be written ({cause}). The guard goes on.")
            # A command's reply stays last.
            events.insert(len(events) - any(isinstance(event, Replied) for event in events), notice)
