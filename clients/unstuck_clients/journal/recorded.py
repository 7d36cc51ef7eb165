"""The journal's one way in."""

import time

from unstuck.for_clients import Config, Input, Session, describe_fault
from unstuck_protocol import (
    Capabilities,
    Event,
    GaveUp,
    Notice,
    Replied,
    RunEnd,
    SessionClose,
    SessionConfigure,
    Stopped,
    StreamDelta,
)
from unstuck_protocol.reports import Params

from .entry import Whereabouts
from .notifier import notify
from .outcomes import Outcomes
from .store import JournalError, write_entries

# Entries that could not be written are tried again with the next and at a run's end, up to this many.
_MOST_UNWRITTEN = 100


class RecordedSession(Session):
    """Keeps the journal, and runs `notify_command`.

    A route sets `whereabouts`, or sends them in `session/configure`.
    """

    def __init__(self, name: str, config: Config | None = None, host: Capabilities | None = None) -> None:
        super().__init__(name, config, host)
        self.whereabouts = Whereabouts(session=name)
        # While it is set, only what is given to `record` is kept: the route may not act on the rest.
        self.rehearsing = False
        self._outcomes = Outcomes()
        self._has_complained = False

    def handle(self, message: Input, now: float) -> list[Event]:
        events = super().handle(message, now)
        if isinstance(message, SessionConfigure):
            self._locate(message)
        if self.rehearsing or (not events and (type(message) is StreamDelta or not self._outcomes.waiting)):
            return events
        self._keep(message, events)
        self._notify(events)
        return events

    def record(self, event: Event) -> list[Event]:
        """For what a route decides by itself. Returns the event, and any complaint."""
        events: list[Event] = [event]
        self._keep(Params(), events)
        self._notify(events)
        return events

    def withdraw(self) -> list[Event]:
        """The last correction or stop was never carried out. Returns any complaint."""
        events: list[Event] = []
        self._outcomes.withdraw_last()
        self._keep(None, events)
        return events

    def _notify(self, events: list[Event]) -> None:
        command = self._config.notify
        if command and self.view.settings.notify_command != ():
            for event in [it for it in events if isinstance(it, Stopped | GaveUp)]:
                if fault := notify(command, event, self.whereabouts, time.time()):
                    self._add_notice(events, fault)

    def _keep(self, message: Input | None, events: list[Event]) -> None:
        try:
            self._record(message, events)
        except Exception as fault:
            self._complain(events, str(fault) if isinstance(fault, JournalError) else describe_fault(fault))

    def _locate(self, told: SessionConfigure) -> None:
        known = self.whereabouts
        known.folder, known.transcript = told.cwd or known.folder, told.transcript or known.transcript
        if told.host:
            # A daemon that several hosts share puts the host before each session's name.
            known.host, known.session = told.host, self.name.removeprefix(f"{told.host}:")

    def _record(self, message: Input | None, events: list[Event]) -> None:
        view, outcomes, known = self.view, self._outcomes, self.whereabouts
        unwritten = len(outcomes.changed), len(outcomes.withdrawn)
        # A route may keep its sessions on a clock that knows no date.
        if message is not None:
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
            self._add_notice(events, f"The journal cannot be written ({cause}). The guard goes on.")

    def _add_notice(self, events: list[Event], message: str) -> None:
        # A command's reply stays last.
        place = len(events) - any(isinstance(event, Replied) for event in events)
        events.insert(place, Notice(*self.view.stamp, message))
