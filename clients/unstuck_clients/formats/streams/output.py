"""Reads a program's raw output: a JSON stream once one is recognised, and until then plain text."""

import codecs
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence

from unstuck_protocol import Report, StreamDelta, StreamEnd
from unstuck_protocol.framing import Lines

from . import recognise, recognise_live
from .translator import MAIN, Translator

MAX_LINE_BYTES = 32 * 1024 * 1024
# A line that opens with a brace, and names no type of record within this much, is a model writing JSON.
_UNDECIDED_BYTES = 16 * 1024
_NAMES_A_TYPE = re.compile(rb'"(?:type|jsonrpc|method)"\s*:')
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?[ \t\r]{0,16}\{")
_PART_OF_OPENING = re.compile(rb"\xef\xbb?|(?:\xef\xbb\xbf)?[ \t\r]{0,16}")
_PIECE = re.compile(rb"[^\n]*\n|[^\n]+")
_ESCAPE = re.compile(r"\x1b\[[0-?]{0,32}[ -/]?[@-~]")
_PART_OF_ESCAPE = re.compile(r"\x1b(?:\[[0-?]{0,32}[ -/]?)?\Z")


class OutputReader:
    """Reports come lazily, so that `translator` has read no further than the record that gave them."""

    def __init__(self, live_since: float | None = None) -> None:
        self._live_since = live_since
        self.translator: Translator | None = None
        # Events in an unknown format are not judged: their envelopes repeat, whatever the model does.
        self.unknown_records = 0
        self.oversized_lines = 0
        self._opening_records: deque[object] = deque(maxlen=4)
        self._lines = Lines(MAX_LINE_BYTES)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = b""
        self._part_of_escape = ""
        self._line_is_text: bool | None = None
        self._responding = False
        self._now: float | None = None

    @property
    def main(self) -> str:
        return self.translator.main if self.translator else MAIN

    def feed(self, chunk: bytes, now: float | None = None) -> Iterator[Report]:
        self._now = now
        for piece in _PIECE.finditer(chunk):
            if self.translator:
                yield from self._records(self._lines.feed(chunk[piece.start() :]))
                return
            yield from self._piece(piece[0], ends_line=piece[0].endswith(b"\n"))

    def finish(self) -> Iterator[Report]:
        """The program has exited. The output of the next may follow."""
        yield from self._piece(b"", ends_line=True)
        yield from self._records(self._lines.finish())
        yield from self._end_text()
        if self.translator:
            yield from self.translator.finish()

    def _piece(self, piece: bytes, *, ends_line: bool) -> Iterator[Report]:
        if self._line_is_text is None:
            piece, self._held = self._held + piece, b""
            self._line_is_text = _is_text(piece, ends_line=ends_line)
        if self._line_is_text is None:
            self._held = piece
        elif self._line_is_text:
            yield from self._text(piece)
        else:
            yield from self._records(self._lines.feed(piece))
        if ends_line:
            self._line_is_text = None

    def _records(self, lines: Sequence[object]) -> Iterator[Report]:
        for line in lines:
            if not isinstance(line, bytes):
                self.oversized_lines += 1
                continue
            try:
                record = json.loads(line.decode("utf-8-sig", "replace"))
            except (ValueError, RecursionError):
                if not self.translator:
                    yield from self._text(line + b"\n")
            else:
                yield from (
                    self.translator.feed(record, self._now)
                    if self.translator
                    else self._first_records(record)
                )

    def _first_records(self, record: object) -> Iterator[Report]:
        self._opening_records.append(record)
        since = self._live_since
        translator = recognise([record]) if since is None else recognise_live(record, since)
        if translator is None:
            self.unknown_records += 1
            return
        yield from self._end_text()
        self.translator = translator
        while self._opening_records:
            yield from translator.feed(self._opening_records.popleft(), self._now)

    def _text(self, data: bytes) -> Iterator[Report]:
        text = self._part_of_escape + self._decoder.decode(data)
        unfinished = _PART_OF_ESCAPE.search(text)
        end = unfinished.start() if unfinished else len(text)
        self._part_of_escape = text[end:]
        if text := _ESCAPE.sub("", text[:end]):
            self._responding = True
            yield StreamDelta(MAIN, "text", text)

    def _end_text(self) -> Iterator[Report]:
        if self._responding:
            self._responding = False
            yield StreamEnd(MAIN)


def _is_text(start: bytes, *, ends_line: bool) -> bool | None:
    """Whether the line that starts so is no record. None while it is too early to tell."""
    if not _OPENING.match(start):
        return None if not ends_line and _PART_OF_OPENING.fullmatch(start) else True
    if len(start) > _UNDECIDED_BYTES:
        return not _NAMES_A_TYPE.search(start, 0, _UNDECIDED_BYTES)
    return False if ends_line else None
