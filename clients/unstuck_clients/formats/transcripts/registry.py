"""The table of formats, and which of them a piece of JSON belongs to."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ... import hosts
from ..apis.messages import is_message
from ..fields import Record, as_records, first
from . import headless, swe_agent, traffic
from .run import NoConversation, Run, Unreadable
from .steps import read_messages
from .unread import signs_of_calls, why_unread

UNKNOWN = "no steps found: it is JSON, but in no format that scan knows"
_LIST_KEYS = ("messages", "input", "contents", "history", "trajectory")


class LogFormat(NamedTuple):
    """A format with one record a line, whose lines belong together."""

    recognises: Callable[[Record], bool]
    read: Callable[[list[Record]], Iterator[Run]]


@cache
def log_formats() -> dict[str, LogFormat]:
    modules = {"traffic": traffic, "headless": headless, **hosts.each("saved")}
    formats = {name: LogFormat(module.recognises, module.read) for name, module in modules.items()}
    return formats | {"messages": LogFormat(is_message, lambda records: iter([_read_list(records)]))}


@cache
def _document_readers() -> dict[str | None, Callable[[Record], Run | None]]:
    """By host. Each answers None for a document that is not of its kind."""
    modules = [*hosts.each("saved").items(), (None, swe_agent)]
    return {host: module.read_document for host, module in modules if hasattr(module, "read_document")}


def unknown_format(source: object) -> Unreadable:
    return Unreadable(UNKNOWN) if any(signs_of_calls(source)) else NoConversation(UNKNOWN)


def read_log(format: str, records: list[Record]) -> list[Run]:
    runs = list(log_formats()[format].read(records))
    for run in runs:
        run.host = run.host or (None if format in ("traffic", "headless", "messages") else format)
    # Calls on a branch that was left are known, and left out on purpose.
    if not any(run.notes for run in runs) and (why := why_unread(runs, records, in_text=False)):
        for run in runs:
            run.unread = run.unread or why
    return runs


def log_format(record: Record) -> str | None:
    return next((name for name, log in log_formats().items() if log.recognises(record)), None)


def holds_run(document: object) -> bool:
    if isinstance(document, list):
        return any(
            is_message(item) or "parts" in item or holds_run(item) for item in as_records(document[:1])
        )
    return isinstance(document, dict) and any(isinstance(document.get(key), list) for key in _LIST_KEYS)


def read_document(document: object) -> Iterator[Run | Unreadable]:
    """A JSON value that holds a whole run, or a list of such values."""
    if isinstance(document, dict):
        yield _read_object(document)
    elif not isinstance(document, list):
        yield unknown_format(document)
    elif document and all(holds_run(item) for item in document):
        for item in document:
            yield from read_document(item)
    else:
        records = as_records(document)
        name = next(filter(None, map(log_format, records)), "messages")
        if name == "messages":
            yield _read_list(document)
        else:
            # A batch of the protocol's messages is a stream like any other.
            yield from read_log("headless" if name == "traffic" else name, records)


def _read_object(document: Record) -> Run | Unreadable:
    lists = [document[key] for key in _LIST_KEYS if isinstance(document.get(key), list)]
    run = _read_known(document)
    if run is None:
        if not (lists or is_message(document)):
            return unknown_format(document)
        run = _checked(read_messages(lists[0] if lists else [document]), document)
    name = first(document, "id", "instance_id")
    if isinstance(name, str) or type(name) is int:
        run.id = name
    return run


def _read_list(messages: Sequence[object]) -> Run:
    return _read_known({"messages": messages}) or _checked(read_messages(messages), messages)


def _read_known(document: Record) -> Run | None:
    for host, read in _document_readers().items():
        if run := read(document):
            run.host = host
            return run if host and run.notes else _checked(run, document)
    return None


def _checked(run: Run, source: object) -> Run:
    run.unread = run.unread or why_unread([run], source, in_text=run.host is None)
    return run
