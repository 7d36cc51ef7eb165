"""What the person is told of an event."""

import json
from collections.abc import Iterable

from unstuck.for_clients import spoken
from unstuck_protocol import Corrected, Detected, Event, GaveUp, Notice, Reorient, Retry, Stopped, events


def describe_event(event: Event) -> str:
    match event:
        case Detected(action="notify"):
            return f"Noticed ({event.detection.kind}): {event.detection.summary}"
        case Corrected():
            return f"Resuming with a correction ({event.detection.kind}): {event.detection.summary}"
        case Stopped():
            return f"Stopped ({event.detection.kind}): {event.detection.summary}"
        case Retry():
            return f"Retry {event.attempt} in {spoken(event.delay_s)}, after a {event.error_class} error."
        case GaveUp():
            return f"Gave up: {event.reason}"
        case events.Round():
            return f"Round {event.round}."
        case events.RoundsStopped():
            return f"No more rounds: {event.reason}"
        case Reorient():
            return "Resuming with the checkpoint questions."
        case Notice():
            return event.message
    return ""


def may_repeat_line(patterns: Iterable[str]) -> str:
    return f"may_repeat = [{', '.join(map(_quoted, patterns))}]"


def _quoted(pattern: str) -> str:
    """As TOML, and safe for a terminal."""
    quoted = json.dumps(pattern, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
