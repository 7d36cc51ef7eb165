"""Thinking that a local model's server leaves in the reply, between tags."""

import re

from ...formats.apis.deltas import Deltas

OPEN, CLOSE = "<think>", "</think>"
# More white space than this may be a loop of its own, and must be judged.
_MAX_UNDECIDED_CHARS = 100
_THOUGHT = re.compile(rf"{OPEN}.*?(?:{CLOSE}|\Z)", re.DOTALL)


def without_thoughts(text: str) -> str:
    return _THOUGHT.sub("", text)


class ThinkTags:
    """Follows one response. Only a reply that opens with the tag is thinking: elsewhere it is a quotation."""

    def __init__(self) -> None:
        self._awaited: str | None = OPEN
        self._undecided = ""

    def split(self, deltas: Deltas, *, last: bool) -> Deltas:
        if self._awaited is None:
            return deltas
        split: Deltas = []
        for channel, text in deltas:
            split += self._split(text) if channel == "text" and self._awaited else [(channel, text)]
        if last:
            split.append(("thinking" if self._awaited == CLOSE else "text", self._undecided))
        return [delta for delta in split if delta[1]]

    def _split(self, text: str) -> Deltas:
        text, self._undecided = self._undecided + text, ""
        if self._awaited == OPEN:
            start = text.lstrip()
            if not start.startswith(OPEN):
                if OPEN.startswith(start) and len(text) < _MAX_UNDECIDED_CHARS:
                    self._undecided = text
                    return []
                self._awaited = None
                return [("text", text)]
            text, self._awaited = start.removeprefix(OPEN), CLOSE
        thinking, closed, reply = text.partition(CLOSE)
        if closed:
            self._awaited = None
        elif (tag := thinking.rfind("<")) >= 0 and CLOSE.startswith(thinking[tag:]):
            thinking, self._undecided = thinking[:tag], thinking[tag:]
        return [("thinking", thinking), ("text", reply)]
