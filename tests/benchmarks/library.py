"""Drives `unstuck.Guard`, and proves that it read what it was given."""

import logging
import time

from unstuck import Guard
from unstuck_protocol import Detected

from .report import Unsound
from .texts import LOOP

CLOSING_LOOP = LOOP * 2000


class _FailOnFault(logging.Handler):
    def emit(self, record):
        raise Unsound(record.getMessage())


# A guard swallows its own faults, and one that has given up would look very fast.
logging.getLogger("unstuck").addHandler(_FailOnFault(logging.WARNING))


class Reading:
    """One response's thinking, timed in CPU seconds."""

    def __init__(self, name, **settings):
        self._name = f"{name} {settings or ''}".strip()
        self._guard = Guard(**settings)
        self._guard.prompt("Find out why the build fails.")
        self._chars = 0

    def time(self, deltas):
        delta = self._guard.delta
        start = time.process_time()
        for text in deltas:
            if events := delta("thinking", text):
                raise Unsound(f"{self._name} was flagged: {events[0]}")
        seconds = time.process_time() - start
        self._chars += sum(map(len, deltas))
        return seconds

    def prove_read(self):
        """Ends the text with a loop, which must be caught at a position past all of it."""
        events = self._guard.delta("thinking", CLOSING_LOOP)
        if not any(isinstance(event, Detected) and event.detection.chars > self._chars for event in events):
            raise Unsound(f"the guard had stopped watching {self._name}")


def time_reading(name, deltas, **settings):
    reading = Reading(name, **settings)
    seconds = reading.time(deltas)
    reading.prove_read()
    return seconds


def report_to(guard, method, params):
    return _METHODS[method](guard, **params)


_METHODS = {
    "prompt": Guard.prompt,
    "stream/delta": Guard.delta,
    "stream/end": Guard.end_response,
    "tool/result": Guard.tool_result,
    "turn/end": Guard.end_turn,
    "run/end": Guard.end_run,
}
