"""Turns one session's events into entries, and follows what comes of each. No I/O.

A session can end without a word, so an entry always holds the outcome that is known so far, and is
corrected when more is known.
"""

from hashlib import sha256

from unstuck.for_clients import Input, View
from unstuck_protocol import (
    Allowed,
    Corrected,
    CorrectionLost,
    Deliberate,
    Detection,
    Event,
    GaveUp,
    Retry,
    RunEnd,
    Stopped,
    ToolResult,
    TurnEnd,
)

from .entry import EntryOutcome, EntryType, JournalEntry

# A looping agent gets a new result or two by changing a flag; five show that it is working again.
NEWS_TO_RECOVER = 5
# The slowest rules need about this many calls to see a loop again. After that, a loop is a new one.
CALLS_ON_PROBATION = 50
_MOST_IN_A_LOOP = 16


class _Probation:
    """The time after a correction."""

    def __init__(self, entry: JournalEntry, cause: Input, view: View) -> None:
        self.entry = entry
        self.epoch = view.epoch
        self.calls = self._news = 0
        self._steps = view.steps
        self._at_a_call = isinstance(cause, ToolResult | TurnEnd)
        self._repeated_reply = hash(cause.outcome) if isinstance(cause, RunEnd) else None

    def shows_recovery(self, message: Input, view: View) -> bool:
        if isinstance(message, ToolResult):
            self.calls += 1
            self._news += view.progressed
            return self._news >= NEWS_TO_RECOVER
        if not isinstance(message, RunEnd) or not _ended_well(message):
            return False
        # The run that we cut ends too, and a host without streams shows only the reply.
        went_on = view.steps > self._steps or (self._at_a_call and bool(message.outcome))
        return went_on and (self._news > 0 or hash(message.outcome) != self._repeated_reply)


class Outcomes:
    def __init__(self) -> None:
        # What the journal has yet to be told. The dictionary is a set that keeps its order.
        self.changed: dict[JournalEntry, None] = {}
        self.withdrawn: list[JournalEntry] = []
        self._probation: _Probation | None = None
        self._retry: JournalEntry | None = None
        # The corrections and stops of the latest loop, all of which `allow` overrules.
        self._loop: list[JournalEntry] = []
        self._corrections = self._epoch = 0

    @property
    def waiting(self) -> bool:
        """Whether a message with no events could settle or save anything."""
        return bool(self._probation or self._retry or self.changed)

    def follow(self, message: Input, events: list[Event], view: View, now: float) -> None:
        if self._probation and self._probation.epoch != view.epoch:
            self._probation = None
        if view.epoch != self._epoch:
            self._epoch, self._corrections, self._retry = view.epoch, 0, None
        if isinstance(message, CorrectionLost):
            self._lose_correction(never_sent=bool(message.unreachable))
        if self._retry and (isinstance(message, ToolResult) or _ended_well(message)):
            self._settle(self._retry, "recovered")
            self._retry = None
        for event in events:
            self._enter(event, message, view, now)
        if self._probation and not any(isinstance(event, Corrected) for event in events):
            self._watch(self._probation, message, view)

    def withdraw_last(self) -> None:
        if self._loop:
            self.changed.pop(self._loop[-1], None)
            self.withdrawn.append(self._loop.pop())
        self._probation = None

    def _watch(self, probation: _Probation, message: Input, view: View) -> None:
        if view.state == "watching" and probation.shows_recovery(message, view):
            self._settle(probation.entry, "recovered")
            if probation.calls >= CALLS_ON_PROBATION:
                self._probation = None

    def _enter(self, event: Event, cause: Input, view: View, now: float) -> None:
        match event:
            case Corrected():
                self._corrections += 1
                entry = self._looped("corrected", event.detection, view, now)
                entry.outcome = "unknown"
                self._probation = _Probation(entry, cause, view)
            case Stopped():
                self._looped("stopped", event.detection, view, now)
            case Retry() | GaveUp():
                self._failed(event, now)
            case Deliberate():
                self._add("deliberate", event.detection, view, now)
                self._answered(self._loop[-1:], "deliberate")
            case Allowed():
                entry = self._add("allowed", event.detection, view, now)
                if event.pattern:
                    entry.pattern = event.pattern if view.settings.journal_labels else None
                    entry.pattern_digest = digest_of_pattern(event.pattern)
                self._answered(self._loop, "allowed")

    def _looped(self, type: EntryType, detection: Detection, view: View, now: float) -> JournalEntry:
        if self._probation:
            self._settle(self._probation.entry, "looped-again")
        elif not (type == "stopped" and self._loop and self._loop[-1].type == "stopped"):
            self._loop = []
        self._probation = None
        self._loop = [*self._loop[-_MOST_IN_A_LOOP:], self._add(type, detection, view, now)]
        return self._loop[-1]

    def _answered(self, entries: list[JournalEntry], outcome: EntryOutcome) -> None:
        self._probation = None
        for entry in entries:
            self._settle(entry, outcome)

    def _failed(self, event: Retry | GaveUp, now: float) -> None:
        if self._retry:
            self._settle(self._retry, "failed-again")
        entry = JournalEntry(
            time=now, type="retry", kind=event.error_class, count=event.attempt, delay_s=event.delay_s
        )
        if isinstance(event, GaveUp):
            entry.type, entry.reason, self._retry = "gave-up", event.reason, None
        else:
            entry.outcome, self._retry = "unknown", entry
        self.changed[entry] = None

    def _lose_correction(self, *, never_sent: bool) -> None:
        if self._probation and never_sent:
            self._corrections -= 1
            self.changed.pop(self._probation.entry, None)
            self.withdrawn.append(self._probation.entry)
        self._probation = None

    def _add(self, type: EntryType, detection: Detection, view: View, now: float) -> JournalEntry:
        entry = JournalEntry(
            time=now, type=type, kind=detection.kind, reason=detection.reason, count=self._corrections
        )
        if type in ("corrected", "stopped"):
            entry.steps = max(view.steps - detection.onset.step, 1)
        if view.settings.journal_labels:
            entry.label = detection.label
        self.changed[entry] = None
        return entry

    def _settle(self, entry: JournalEntry, outcome: EntryOutcome) -> None:
        if entry.outcome != outcome:
            entry.outcome = outcome
            self.changed[entry] = None


def digest_of_pattern(pattern: str) -> str:
    return sha256(pattern.encode(errors="replace")).hexdigest()[:16]


def _ended_well(message: Input) -> bool:
    return isinstance(message, RunEnd) and not (
        message.interrupted or message.error or (message.status or 0) >= 400
    )
