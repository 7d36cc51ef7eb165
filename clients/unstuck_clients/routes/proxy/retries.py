"""Whether a failed request is sent again, and the journal's record of that."""

import time
from collections.abc import Callable

import anyio

from unstuck import Event, GaveUp, Retry
from unstuck.for_clients import Config
from unstuck_protocol import Capabilities, RunEnd

from ...journal import RecordedSession, Whereabouts

# Clients commonly give up on a silent server after a minute, and the answer needs some of that.
RETRY_FOR_S = 30.0
_TOO_LONG = "The upstream kept failing for as long as an agent will wait, so the agent got the error."


class RequestRetries:
    def __init__(self, config: Config, where: Whereabouts, show: Callable[[list[Event]], None]) -> None:
        self._config = config
        self._where = where
        self._show = show
        self._give_up_at = anyio.current_time() + RETRY_FOR_S
        # A session of its own, since a failed request is no part of the conversation.
        self._session: RecordedSession | None = None

    def failed(self, failure: RunEnd) -> float | None:
        """How long to wait before the next try, if there is to be one."""
        if self._session is None:
            self._session = RecordedSession("", self._config, Capabilities(retry=True))
            self._session.whereabouts, self._session.rehearsing = self._where, True
        for event in self._session.handle(failure, time.time()):
            if isinstance(event, Retry) and anyio.current_time() + event.delay_s < self._give_up_at:
                self._show(self._session.record(event))
                return event.delay_s
            # An error that was never retried is the client's business, and may be routine.
            if isinstance(event, Retry | GaveUp) and event.attempt > 1:
                reason = event.reason if isinstance(event, GaveUp) else _TOO_LONG
                stamp = self._session.view.stamp
                self._show(
                    self._session.record(GaveUp(*stamp, event.error_class, event.attempt, None, reason))
                )
        return None

    def succeeded(self) -> None:
        if self._session:
            self._session.rehearsing = False
            self._show(self._session.handle(RunEnd(""), time.time()))
