"""Turns a piece of a file into runs."""

import io
import json
import re
from collections.abc import Iterator

from ..fields import Record
from .pieces import DOCUMENT, RUN_A_LINE, TEXT, Piece, is_cut_off
from .registry import read_document, read_log
from .run import NoConversation, Note, Run, Unreadable
from .steps import StepBuilder
from .unread import why_unread

TOO_DEEP = "the JSON is nested too deeply"
NO_STEPS = "no steps found: it holds no prompt, response or tool result"
_PIPE_BYTES = 65_536
_CUT_BY_PIPE = (
    f"; it ends at {_PIPE_BYTES:,} bytes, as when a program exits before its pipe is read: "
    "have it write to a file, or scan its own folder"
)
_SPACE = re.compile(r"\s*")
_BLANK = re.compile(rb"\s*")
_RECORD_KEY = re.compile(r'"(?:role|type|method)": ?"')
_DECODER = json.JSONDecoder()


class LostRun(Unreadable):
    """A run that could not be read. It keeps its position."""


class EmptyRun(LostRun, NoConversation):
    """JSON with no conversation, in the place of a run."""


Found = Run | Note | Unreadable


def read_piece(piece: Piece) -> Iterator[Found]:
    try:
        if piece.format == RUN_A_LINE:
            yield from _run_a_line(piece)
        elif piece.format == DOCUMENT:
            yield from _documents(piece.data.decode())
        elif piece.format == TEXT:
            yield _plain_text(piece.data.decode())
        else:
            yield from _log(piece)
    except (UnicodeDecodeError, json.JSONDecodeError, RecursionError) as error:
        yield Unreadable(_cause(error) + _hint(piece.data))


def _hint(data: bytes) -> str:
    return _CUT_BY_PIPE if len(data) == _PIPE_BYTES else ""


def _cause(error: Exception, *, in_line: bool = False) -> str:
    match error:
        case RecursionError():
            return TOO_DEEP
        case UnicodeDecodeError():
            return f"it is not UTF-8 (byte {error.start:,})"
        case json.JSONDecodeError():
            place = f"column {error.colno:,}" if in_line else f"line {error.lineno:,}, column {error.colno:,}"
            return f"it is not valid JSON ({error.msg.removesuffix(' at')} at {place})"
    return "it holds a number too long to read"


def _values(piece: Piece) -> Iterator[tuple[int, object]]:
    """Each line's number, and its value or what is wrong with it."""
    lines = io.BytesIO(piece.data)
    for number, line in enumerate(lines, piece.first_line):
        if line.isspace() or (piece.format == "headless" and not line.lstrip().startswith(b"{")):
            continue
        try:
            value = json.loads(line.rstrip().decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            # A piece of a file of runs may have others after it.
            may_end_file = piece.format != RUN_A_LINE or not line.endswith(b"\n")
            if may_end_file and _BLANK.fullmatch(piece.data, lines.tell()) and is_cut_off(line):
                value = Note(f"line {number:,}, the last, is cut off and was left out")
            else:
                value = LostRun(f"line {number:,}: {_cause(error, in_line=True)}")
        yield number, value


def _run_a_line(piece: Piece) -> Iterator[Found]:
    for number, value in _values(piece):
        if isinstance(value, Note | Unreadable):
            yield value
            continue
        try:
            yield from _checked(read_document(value), f"line {number:,}: ")
        except RecursionError:
            yield LostRun(f"line {number:,}: {TOO_DEEP}")


def _documents(text: str) -> Iterator[Found]:
    """`jq` prints one indented document after another."""
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        try:
            document, at = _DECODER.raw_decode(text, space.end())
        except ValueError as error:
            yield Unreadable(_cause(error) + _hint(text.encode()))
            return
        yield from _checked(read_document(document), "")


def _checked(runs: Iterator[Run | Unreadable], place: str) -> Iterator[Found]:
    for run in runs:
        if isinstance(run, Unreadable):
            yield (EmptyRun if isinstance(run, NoConversation) else LostRun)(f"{place}{run}")
        elif any(step.reports for step in run.steps):
            yield run
        else:
            yield (
                LostRun(f"{place}no steps found: {run.unread}") if run.unread else EmptyRun(place + NO_STEPS)
            )


def _log(piece: Piece) -> Iterator[Found]:
    records: list[Record] = []
    damaged, first_damage = 0, ""
    for _, value in _values(piece):
        if isinstance(value, dict):
            records.append(value)
        elif isinstance(value, Note):
            yield value
        elif isinstance(value, Unreadable):
            damaged, first_damage = damaged + 1, first_damage or str(value)
    if damaged:
        more = "is 1 more line" if damaged == 2 else f"are {damaged - 1:,} more lines"
        others = f", nor {more} readable" if damaged > 1 else ""
        yield Unreadable(f"{first_damage}{others}; the rest was scanned")
    runs = read_log(piece.format, records) if records else []
    for run in runs:
        if any(step.reports for step in run.steps):
            yield run
        elif run.unread:
            yield LostRun(f"no steps found: {run.unread}")


def _plain_text(text: str) -> Run:
    builder = StepBuilder()
    builder.say("text", text.replace("\r\n", "\n"))
    notes = ["it was read as plain text, though it holds some JSON"] if _RECORD_KEY.search(text) else []
    run = builder.finish(notes=notes)
    run.unread = why_unread([run], text, in_text=True)
    return run
