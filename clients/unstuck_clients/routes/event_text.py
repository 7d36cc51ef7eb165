"""What the person is told of an event."""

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
