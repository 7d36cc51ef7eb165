"""Drives the sessions: their reports, the questions that they put to the host, and their timers. No I/O."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import msgspec

from unstuck_protocol import Detected, Event, PolicyDecide, Report, RoundsStop, SessionClose, StreamDelta
from unstuck_protocol.envelope import RpcReply, request
from unstuck_protocol.requests import CompareAnswer, PolicyAnswer

from ..faults import describe_fault
from ..session.door import Timeout
from .log import Log
from .peer import Peer
from .table import Asked, Entry, SessionTable

POLICY_TIMEOUT_S = 2.0
COMPARE_TIMEOUT_S = 60.0
MAX_WAITING_BYTES = 32 * 1024 * 1024
_SWEEP_EVERY_S = 60.0

Deliver = Callable[[list[Event]], None]


class Hub:
    def __init__(self, table: SessionTable, log: Log) -> None:
        self.table = table
        self.log = log
        # No timer is due before this.
        self.deadline = 0.0
        self._sweep_at = 0.0
        self._timed: dict[str, Entry] = {}
        self._asking: dict[object, Entry] = {}
        self._question_numbers = itertools.count(1)
        self._waiting_bytes = 0

    def hold_back(self, report: Report, resume: Callable[[float], None], size: int, now: float) -> bool:
        """Queues a report whose session waits for an answer. Once the queues are full, the default holds."""
        entry = self.table.entries.get(report.session)
        if entry is None or entry.asked is None:
            return False
        # Requests do not wait, and must not be undone by a report that came before them.
        if isinstance(report, SessionClose):
            entry.session.handle(RoundsStop(report.session), now)
            while entry.asked:
                self._answer(entry, None, now)
            return False
        if isinstance(report, StreamDelta) and entry.session.view.state != "watching":
            report.text = ""
        entry.waiting.append((resume, size))
        self._waiting_bytes += size
        while entry.asked and entry.waiting and self._waiting_bytes > MAX_WAITING_BYTES:
            self._answer(entry, None, now)
        return True

    def report(self, peer: Peer, report: Report, now: float, deliver: Deliver) -> None:
        """`deliver` gets the events, after the host's answer if there is a question."""
        if isinstance(report, SessionClose):
            self.table.entries.pop(report.session, None)
            self._timed.pop(report.session, None)
            deliver([])
            return
        entry = self.table.open(report.session, peer, now)
        entry.owner = peer
        if entry.capabilities is not peer.capabilities:
            entry.capabilities = peer.capabilities
            entry.session.handle(peer.capabilities, now)
        self._conclude(entry, entry.handle(report, now), now, deliver)

    def _conclude(self, entry: Entry, events: list[Event], now: float, deliver: Deliver) -> None:
        question = entry.session.question
        if question is None:
            self._log_detections(events)
            deliver(events)
        else:
            timeout_s = POLICY_TIMEOUT_S if isinstance(question, PolicyDecide) else COMPARE_TIMEOUT_S
            id = f"unstuck-{next(self._question_numbers)}"
            entry.asked = Asked(
                question, id, entry.owner, now + timeout_s, lambda more: deliver(events + more)
            )
            self._asking[id] = entry
            entry.owner.send(request(question, id))
        self._schedule(entry)

    def changed(self, entry: Entry, now: float) -> None:
        """A request may have made the session's question moot, or moved its timer."""
        if entry.asked and entry.asked.question is not entry.session.question:
            self._answer(entry, None, now)
        self._schedule(entry)

    def reply(self, peer: Peer, reply: RpcReply, now: float) -> None:
        entry = self._asking.get(reply.id)
        if entry is None or entry.asked is None or entry.asked.peer is not peer:
            return
        shape: Any = PolicyAnswer if isinstance(entry.asked.question, PolicyDecide) else CompareAnswer
        try:
            answer: PolicyAnswer | CompareAnswer | None = msgspec.convert(reply.result, shape)
        except (msgspec.ValidationError, UnicodeError):
            answer = None
        self._answer(entry, answer, now)

    def give_up_on(self, peer: Peer, now: float) -> None:
        """The peer will answer no more questions."""
        for entry in list(self._asking.values()):
            while entry.asked and entry.asked.peer is peer:
                self._answer(entry, None, now)

    def tick(self, now: float) -> None:
        if now < self.deadline:
            return
        if now >= self._sweep_at:
            self._sweep_at = now + _SWEEP_EVERY_S
            self.table.expire(now)
        timed, self._timed, self.deadline = self._timed, {}, self._sweep_at
        for entry in timed.values():
            try:
                self._fire_if_due(entry, now)
            except Exception as fault:
                self.log("error", "a timer failed", fault=describe_fault(fault))

    def _fire_if_due(self, entry: Entry, now: float) -> None:
        if now >= (math.inf if entry.deadline is None else entry.deadline):
            if entry.asked:
                self._answer(entry, None, now)
            else:
                entry.owner.send_events(entry.session.handle(Timeout.DEADLINE, now))
        self._schedule(entry)

    def _schedule(self, entry: Entry) -> None:
        deadline = entry.deadline
        if deadline is not None and self.table.entries.get(entry.session.name) is entry:
            self._timed[entry.session.name] = entry
            self.deadline = min(self.deadline, deadline)

    def _answer(self, entry: Entry, answer: PolicyAnswer | CompareAnswer | None, now: float) -> None:
        asked, entry.asked = entry.asked, None
        assert asked
        del self._asking[asked.id]
        events = entry.session.handle(answer or Timeout.ANSWER, now)
        # The reports that waited may show a turn under way, which a round must queue behind.
        if not entry.waiting:
            events += entry.session.handle(Timeout.DEADLINE, now)
        self._conclude(entry, events, now, asked.deliver)
        while entry.waiting and not entry.asked:
            resume, size = entry.waiting.popleft()
            self._waiting_bytes -= size
            resume(now)

    def _log_detections(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Detected):
                self.log(
                    "info", "detected", session=event.session, kind=event.detection.kind, action=event.action
                )
