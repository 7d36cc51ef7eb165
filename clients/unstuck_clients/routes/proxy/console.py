"""Tells the person what happens. A terminal that is not being read loses lines, and holds nothing up."""

import contextlib
import os
import queue
import threading

from unstuck import Corrected, Detected, Event, GaveUp, Notice, Retry, Stopped
from unstuck.for_clients import describe_fault
from unstuck_protocol import Allowed, Deliberate, Replied

from ...printable import printable
from ..event_text import describe_event

_MAX_NOTICES = 200


class Console:
    def __init__(self) -> None:
        self._noticed: set[str] = set()
        self._lines: queue.Queue[str] = queue.Queue(maxsize=1000)
        threading.Thread(target=self._write_lines, daemon=True).start()

    def say(self, text: str) -> None:
        with contextlib.suppress(queue.Full):
            self._lines.put_nowait(printable(text, "\n"))

    def notice(self, text: str) -> None:
        """Says each thing once."""
        if text not in self._noticed and len(self._noticed) < _MAX_NOTICES:
            self._noticed.add(text)
            self.say(text)

    def fault(self, fault: BaseException) -> None:
        self.notice(f"A fault of ours, so traffic passes unread: {describe_fault(fault)}")

    def show(self, events: list[Event]) -> None:
        # The notice that explains an answer is news each time; one about the journal, say, is not.
        explains = any(isinstance(event, Deliberate | Allowed) for event in events)
        for event in events:
            self._show(event, explains)

    def _show(self, event: Event, explains: bool) -> None:
        match event:
            case Corrected():
                self.say(f"Corrected ({event.detection.kind}): {event.detection.summary}")
            case Detected(action="notify") | Stopped() | Retry() | GaveUp():
                self.say(describe_event(event))
            case Replied():
                self.say(event.message)
            case Notice() if explains:
                self.say(event.message)
            case Notice():
                self.notice(event.message)

    def _write_lines(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                os.write(2, f"unstuck: {self._lines.get()}\n".encode())
