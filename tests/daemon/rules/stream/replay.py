"""Streams a response through the public library."""

import json

from unstuck import Guard
from unstuck_protocol import Detected

CHANNELS = ("thinking", "text", "tool_args")


def as_streamed(text, channel, ensure_ascii=False):
    """A tool's argument arrives as JSON."""
    return json.dumps({"content": text}, ensure_ascii=ensure_ascii) if channel == "tool_args" else text


def stream(pieces, channel="thinking", prompt="Please look into it.", **settings):
    guard = Guard(**settings)
    events = guard.prompt(prompt)
    for piece in pieces:
        events += guard.delta(channel, piece)
    events += guard.end_response()
    detections = [event.detection for event in events if isinstance(event, Detected)]
    assert len(detections) <= 1
    return detections[0] if detections else None


def detect(text, channel="thinking", **options):
    """Return the detection, if any, having checked that it is the same whole and in pieces."""
    whole = stream([text], channel, **options)
    assert (
        stream((text[start : start + 131] for start in range(0, len(text), 131)), channel, **options) == whole
    )
    return whole


def kind(text, channel="thinking", **options):
    detection = detect(text, channel, **options)
    return detection and detection.kind
