"""Recorded traffic of `unstuck serve`: what hosts sent, with or without the daemon's answers."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import get_args

import msgspec

from unstuck_protocol import Report, RoundsStart, RoundsStop, SessionCommand, SessionConfigure, SessionControl
from unstuck_protocol.envelope import Invalid, RpcCall, RpcError, encode, parse
from unstuck_protocol.reports import Params
from unstuck_protocol.requests import Initialize

from ..fields import Record, as_record
from .run import Run, Unreadable
from .steps import Steps

_REQUESTS = (Initialize, SessionConfigure, SessionCommand, SessionControl, RoundsStart, RoundsStop)
_METHODS: dict[str, type[Params]] = {kind.method: kind for kind in (*get_args(Report), *_REQUESTS)}


def recognises(record: Record) -> bool:
    return "jsonrpc" in record and ("method" in record or "result" in record)


def sessions_of(frames: Iterable[bytes | RpcError]) -> Iterator[bytes | Unreadable]:
    """Each session's messages, one a line, in the order in which the sessions began.

    Sessions are interleaved, so they are sorted in a nameless database that spills to the disk.
    """
    with closing(sqlite3.connect("")) as spool:
        spool.execute("CREATE TABLE calls (run INTEGER, call BLOB)")
        sorter = _Sorter()
        spool.executemany("INSERT INTO calls VALUES (?, ?)", sorter.rows(frames))
        if sorter.refusal:
            yield Unreadable(f"messages that the daemon would refuse: {sorter.refused:,} ({sorter.refusal})")
        spool.execute("CREATE INDEX runs ON calls (run)")
        for run in range(sorter.runs):
            rows = spool.execute("SELECT call FROM calls WHERE run = ? ORDER BY rowid", (run,))
            yield b"\n".join(call for (call,) in rows)


class _Sorter:
    def __init__(self) -> None:
        self.runs = self.refused = 0
        self.refusal = ""
        self._open: dict[str, int] = {}
        self._greeting: bytes | None = None

    def rows(self, frames: Iterable[bytes | RpcError]) -> Iterator[tuple[int, bytes]]:
        for frame in frames:
            found = Invalid(None, frame) if isinstance(frame, RpcError) else parse(frame)
            for message in found if isinstance(found, list) else [found]:
                if isinstance(message, Invalid):
                    self._refuse(message.error.message)
                elif isinstance(message, RpcCall) and message.method in _METHODS:
                    try:
                        yield from self._place(msgspec.convert(message.params, _METHODS[message.method]))
                    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
                        self._refuse(f"{message.method}: {error}")

    def _place(self, params: Params) -> Iterator[tuple[int, bytes]]:
        line = encode({"method": params.method, "params": params})
        name: str | None = getattr(params, "session", None)
        if name is None:
            self._greeting = line
        elif params.method == "session/close":
            self._open.pop(name, None)
        else:
            if name not in self._open:
                self._open[name], self.runs = self.runs, self.runs + 1
                if self._greeting:
                    yield self._open[name], self._greeting
            yield self._open[name], line

    def _refuse(self, reason: str) -> None:
        self.refused += 1
        self.refusal = self.refusal or f"the first: {reason[:200]}"


def read(records: list[Record]) -> Iterator[Run]:
    """One session, as `sessions_of` wrote it."""
    steps = Steps()
    for record in records:
        steps.add(msgspec.convert(record["params"], _METHODS[record["method"]]))
    if steps:
        yield Run(steps, as_record(records[-1]["params"])["session"])
