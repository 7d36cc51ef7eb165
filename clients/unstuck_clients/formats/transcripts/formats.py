"""The table of formats, and which of them a piece of JSON belongs to."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...hosts.claude_code import saved as claude_code
from ...hosts.codex import saved as codex
from ...hosts.gemini import saved as gemini
from ...hosts.opencode import saved as opencode
from ...hosts.pi import saved as pi
from ..streams.translator import Record, as_records
from . import headless, swe_agent, traffic
from .fields import first
from .messages import is_message, read_messages
from .run import Run, Unreadable

UNKNOWN = "no steps found: it is JSON, but in no format that scan knows"
_LIST_KEYS = ("messages", "input", "contents", "history", "trajectory")


class Log(NamedTuple):
    """A format with one record a line, whose lines belong together."""

    recognises: Callable[[Record], bool]
    read: Callable[[list[Record]], Iterator[Run]]


def _one_message_a_line(records: list[Record]) -> Iterator[Run]:
    yield read_messages(records)


LOGS = {
    "traffic": Log(traffic.recognises, traffic.read),
    "headless": Log(headless.recognises, headless.read),
    "claude-code": Log(claude_code.recognises, claude_code.read),
    "pi": Log(pi.recognises, pi.read),
    "codex": Log(codex.recognises, codex.read),
    "gemini": Log(gemini.recognises, gemini.read),
    "opencode": Log(opencode.recognises, opencode.read),
    "messages": Log(is_message, _one_message_a_line),
}


def log_format(record: Record) -> str | None:
    return next((name for name, log in LOGS.items() if log.recognises(record)), None)


def holds_run(document: object) -> bool:
    if isinstance(document, list):
        return any(is_message(item) or holds_run(item) for item in as_records(document[:1]))
    return isinstance(document, dict) and any(isinstance(document.get(key), list) for key in _LIST_KEYS)


def read_document(document: object) -> Iterator[Run | Unreadable]:
    """A JSON value that holds a whole run, or a list of such values."""
    if isinstance(document, dict):
        yield _read_object(document)
    elif not isinstance(document, list):
        yield Unreadable(UNKNOWN)
    elif document and all(holds_run(item) for item in document):
        for item in document:
            yield from read_document(item)
    else:
        records = as_records(document)
        name = next(filter(None, map(log_format, records)), "messages")
        if name == "messages":
            yield read_messages(document)
        else:
            # A batch of the protocol's messages is a stream like any other.
            yield from LOGS["headless" if name == "traffic" else name].read(records)


def _read_object(document: Record) -> Run | Unreadable:
    if gemini.recognises(document):
        run = next(gemini.read([document]))
    elif opencode.is_export(document):
        run = opencode.read_export(document)
    elif swe_agent.is_mini(document):
        run = swe_agent.read_mini(document)
    elif swe_agent.is_full(document):
        run = swe_agent.read_full(document)
    elif holds_run(document):
        run = read_messages(next(document[key] for key in _LIST_KEYS if isinstance(document.get(key), list)))
    elif is_message(document):
        run = read_messages([document])
    else:
        return Unreadable(UNKNOWN)
    name = first(document, "id", "instance_id")
    if isinstance(name, str) or type(name) is int:
        run.id = name
    return run
