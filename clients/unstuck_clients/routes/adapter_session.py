"""A session in the daemon that an adapter starts for its own host."""

from typing import ClassVar

from unstuck.for_clients import Input
from unstuck_protocol import Event, Prompt, Stopped

from ..enclosing_run import report_stop
from ..journal import RecordedSession


class AdapterSession(RecordedSession):
    """Tells an `unstuck run` around the host when the main agent is stopped."""

    # The first that is prompted. The others are its subagents, whose stop it may well survive.
    _main: ClassVar[str | None] = None

    def handle(self, message: Input, now: float) -> list[Event]:
        if isinstance(message, Prompt) and AdapterSession._main is None:
            AdapterSession._main = self.name
        events = super().handle(message, now)
        for event in events:
            if isinstance(event, Stopped) and self.name == self._main:
                where = self.whereabouts
                report_stop(where.host, where.session, event.detection.kind, event.detection.summary)
        return events
