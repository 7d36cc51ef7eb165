"""Server-sent events, each with the bytes that it came in."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import httpx2
import msgspec

_BLANK_LINE = re.compile(rb"\n\r?\n|\r\r")
_BOM = b"\xef\xbb\xbf"
_LINE_STARTS = (b"data", b"event", b"id", b"retry", b":", b"\r", b"\n", _BOM)

Payload = dict[str, Any]


class Frame(NamedTuple):
    """`payload` is empty for a comment, or for data that is no JSON object, such as `[DONE]`."""

    raw: bytes
    payload: Payload


def frame_of(payload: Payload) -> Frame:
    name = f"event: {payload['type']}\n" if "type" in payload else ""
    return Frame(f"{name}data: {json.dumps(payload, separators=(',', ':'))}\n\n".encode(), payload)


def parse_json(data: bytes | bytearray | str) -> Any:
    try:
        return msgspec.json.decode(data)
    except ValueError:
        # JavaScript writes half an emoji where it cuts a string, which msgspec refuses.
        return json.loads(data)


class Frames(httpx2.SyncByteStream):
    """Cuts a stream where events end, since only there can another response be joined on."""

    def __init__(self) -> None:
        self.unfinished = bytearray()
        self._unparsed: list[bytes] = []
        response = httpx2.Response(200, headers={"content-type": "text/event-stream"}, stream=self)
        response.request = httpx2.Request("POST", "/")
        self._events = iter(httpx2.EventSource(response, max_event_size=None))

    def __iter__(self) -> Iterator[bytes]:
        # An empty event stands in for a comment, so that each frame gives exactly one.
        while True:
            yield self._unparsed.pop() if self._unparsed else b"data:\n\n"

    @property
    def is_unreadable(self) -> bool:
        """What has come since the last event is not the start of another."""
        return len(self.unfinished) > 5 and not self.unfinished.startswith(_LINE_STARTS)

    def feed(self, chunk: bytes) -> list[Frame]:
        searched = max(len(self.unfinished) - 2, 0)
        self.unfinished += chunk
        frames, start = [], 0
        for blank in _BLANK_LINE.finditer(self.unfinished, searched):
            raw, start = bytes(self.unfinished[start : blank.end()]), blank.end()
            frames.append(Frame(raw, self._parse(raw)))
        del self.unfinished[:start]
        return frames

    def _parse(self, raw: bytes) -> Payload:
        self._unparsed.append(raw.removeprefix(_BOM) + b"\n")
        try:
            payload = parse_json(next(self._events).data)
        except (ValueError, RecursionError):
            return {}
        return payload if isinstance(payload, dict) else {}
