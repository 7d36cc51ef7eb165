"""The conversation with the daemon: ids, events, its questions, and restarts."""

import contextlib
import itertools
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from unstuck_protocol import Event, PolicyDecide, RoundsCompare, envelope
from unstuck_protocol.envelope import RpcCall, RpcError, RpcReply
from unstuck_protocol.reports import Params
from unstuck_protocol.requests import Initialize

from .process import DaemonProcess

MAX_RESTARTS = 3
_MAX_UNREAD_EVENTS = 1000
_QUESTIONS = {kind.method: kind for kind in (PolicyDecide, RoundsCompare)}

Answerer = Callable[[Any], object]


@dataclass
class Ticket:
    """A request's place for its reply, which stays None if the daemon fails."""

    reply: RpcReply | None = None
    done: bool = False


class Link:
    def __init__(
        self,
        command: Sequence[str],
        hello: Initialize,
        answerers: Mapping[str, Answerer],
        timeout_s: float,
        warn: Callable[[str], object],
    ) -> None:
        self._command = command
        self._hello = hello
        self._answerers = answerers
        self._timeout_s = timeout_s
        self._warn = warn
        self._changed = threading.Condition()
        self._ids = itertools.count(1)
        self._tickets: dict[object, Ticket] = {}
        self._events: defaultdict[str, deque[Event]] = defaultdict(lambda: deque(maxlen=_MAX_UNREAD_EVENTS))
        self._process: DaemonProcess | None = None
        self._starts_left = 1 + MAX_RESTARTS
        self._answering = 0
        self._overdue: Ticket | None = None
        self._has_complained = False
        with self._changed:
            self._start()

    def notify(self, params: Params) -> None:
        with self._changed:
            self._send(envelope.notification(params.method, params))

    def submit(self, params: Params) -> Ticket:
        with self._changed:
            id, ticket = next(self._ids), Ticket()
            if self._send(envelope.request(params, id)):
                self._tickets[id] = ticket
            else:
                ticket.done = True
            return ticket

    def wait(self, ticket: Ticket) -> RpcReply | None:
        """A daemon that has missed one timeout is not waited for again until it has caught up."""
        with self._changed:
            if self._overdue and not self._overdue.done:
                return ticket.reply
            # The time that the caller takes over a question is not the daemon's.
            while self._changed.wait_for(lambda: ticket.done or self._answering, self._timeout_s):
                if ticket.done:
                    return ticket.reply
                self._changed.wait()
            self._overdue = ticket
            self._complain(f"the daemon did not answer within {self._timeout_s:g} s")
            return None

    def wait_for_events(self, session: str, timeout_s: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: session in self._events or self._process is None, timeout_s)

    def take_events(self, session: str) -> list[Event]:
        with self._changed:
            return list(self._events.pop(session, ()))

    def close(self) -> None:
        with self._changed:
            process, self._process, self._starts_left = self._process, None, 0
            self._changed.notify_all()
        if process:
            process.close(self._timeout_s)

    def _start(self) -> None:
        self._starts_left -= 1
        try:
            self._process = DaemonProcess(self._command, self._on_line, self._on_exit)
        except OSError as error:
            self._starts_left = 0
            self._complain(f"the daemon could not start ({error})")
        else:
            self._send(envelope.request(self._hello, "hello"))

    def _send(self, message: object) -> bool:
        if self._process is None and self._starts_left:
            self._start()
        if self._process is None:
            return False
        try:
            self._process.send(envelope.encode(message) + b"\n")
        except (TypeError, ValueError, RecursionError) as error:
            self._complain(f"a report is not JSON ({type(error).__name__})")
            return False
        return True

    def _on_exit(self) -> None:
        with self._changed:
            if self._process:
                self._complain("the daemon died")
            self._process = None
            while self._tickets:
                self._tickets.popitem()[1].done = True
            self._changed.notify_all()

    def _on_line(self, line: bytes) -> None:
        with self._changed:
            match envelope.parse(line):
                case RpcReply(id="hello", result={"warnings": list(warnings)}):
                    for warning in warnings:
                        self._tell(warning)
                case RpcReply() as reply if ticket := self._tickets.pop(reply.id, None):
                    ticket.reply, ticket.done = reply, True
                    if isinstance(reply.result, dict):
                        self._keep(reply.result.get("events", []))
                case RpcReply(error=RpcError() as error):
                    self._complain(f"the daemon refused a message ({error})")
                case RpcCall(method="event", params=event):
                    self._keep([event])
                case RpcCall() as question if question.method in self._answerers:
                    self._answering += 1
                    threading.Thread(target=self._answer, args=(question,), daemon=True).start()
            self._changed.notify_all()

    def _keep(self, events: list[Any]) -> None:
        for fields in events:
            # A newer daemon may send types that this client does not know.
            with contextlib.suppress(msgspec.ValidationError):
                event = msgspec.convert(fields, Event)
                self._events[event.session].append(event)

    def _answer(self, question: RpcCall) -> None:
        try:
            params = msgspec.convert(question.params, _QUESTIONS[question.method])
            outcome = self._answerers[question.method](params)
        except Exception as fault:
            outcome = RpcError(envelope.INTERNAL_ERROR, type(fault).__name__)
        with self._changed:
            if self._process and question.id is not msgspec.UNSET:
                self._send(envelope.response(question.id, outcome))
            self._answering -= 1
            self._changed.notify_all()

    def _complain(self, trouble: str) -> None:
        if not self._has_complained:
            self._has_complained = True
            self._tell(f"unstuck: {trouble}; the agent carries on, and may be unguarded.")

    def _tell(self, warning: str) -> None:
        with contextlib.suppress(Exception):
            self._warn(warning)
