"""Tells the person, the events file and GitHub Actions what happens."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from unstuck.for_clients import NotifyCommand
from unstuck_protocol import GaveUp, Stopped
from unstuck_protocol.events import Event

from ...journal import Whereabouts
from ...journal.notifier import event_line, notify
from ...printable import printable
from ..event_text import describe_event
from .summary import Summary, Tally


class Announcer:
    def __init__(
        self,
        write_line: Callable[[str], None],
        events: BinaryIO | None,
        environment: Mapping[str, str],
        notify_command: NotifyCommand | None = None,
    ) -> None:
        self._write_line = write_line
        self._events = events
        self._on_github = environment.get("GITHUB_ACTIONS") == "true"
        self._step_summary = environment.get("GITHUB_STEP_SUMMARY")
        self._notify_command = notify_command
        self.whereabouts = Whereabouts()
        self.tally = Tally()

    def say(self, text: str) -> None:
        self._write_line(f"unstuck: {printable(text)}")

    def tell(self, event: Event) -> None:
        self.tally.add(event)
        self._record(event)
        if isinstance(event, Stopped) and self._on_github:
            kind, reason = printable(event.detection.kind), printable(event.detection.summary)
            self._write_line(
                f"::error title=unstuck stopped the agent ({kind})::{reason.replace('%', '%25')}"
            )
        if text := describe_event(event):
            self.say(text)
        if isinstance(event, GaveUp):
            self.notify(event)

    def notify(self, event: Stopped | GaveUp) -> None:
        if self._notify_command and (
            fault := notify(self._notify_command, event, self.whereabouts, time.time())
        ):
            self.say(fault)

    def conclude(self, summary: Summary) -> None:
        self._record(summary)
        if self._step_summary:
            try:
                with Path(self._step_summary).open("a", encoding="utf-8") as file:
                    file.write(summary.markdown())
            except OSError as error:
                self.say(f"The step summary was not written: {error.strerror}.")
        for line in summary.lines():
            self.say(line)

    def _record(self, event: Event | Summary) -> None:
        try:
            if self._events:
                self._events.write(event_line(event, self.whereabouts, time.time()))
        except OSError as error:
            self._events = None
            self.say(f"No more events are written: {error.strerror}.")
