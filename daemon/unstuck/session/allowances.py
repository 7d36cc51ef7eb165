"""Repeating that the agent, the person or the project has called deliberate.

A rule starts afresh after each detection, so letting nine in ten pass gives any rule ten times the room.
"""

from collections import Counter, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from unstuck_protocol import Detection, Settings, ToolResult

from ..evidence.calls.call import SeenCall
from ..evidence.calls.label import CallLabel, label_call, searched_texts
from ..evidence.calls.request import read_request
from ..settings.patterns import MAX_PATTERN_CHARS, matches

ROOM = 10
ANSWERS = 2
# So that an agent which keeps changing what it repeats is stopped too.
_ANSWERS_IN_EPOCH = 20
_KEPT = 64
_LABELS_SHOWN = 3


class Repeating(NamedTuple):
    """What a detection is about. `marks` are the keys of the calls that repeat, or else what stays alike."""

    detection: Detection
    marks: frozenset[Hashable]
    pattern: str | None = None

    def is_within(self, marks: frozenset[Hashable]) -> bool:
        return 2 * len(self.marks & marks) > len(self.marks)


class _PastCall(NamedTuple):
    step: int
    key: int
    gist: int
    progressed: bool
    label: CallLabel | None


@dataclass(slots=True)
class _Room:
    marks: frozenset[Hashable] = frozenset()
    answers: int = 0
    is_open: bool = True
    passed: Counter[str] = field(default_factory=Counter)
    last_step: int = 0


class Allowances:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.latest: Repeating | None = None
        self.allowed: frozenset[Hashable] = frozenset()
        self._calls: deque[_PastCall] = deque(maxlen=_KEPT)
        self._rooms: list[_Room] = []

    def new_epoch(self) -> None:
        self._calls.clear()
        self._rooms.clear()

    def exempts(self, name: str, args: object) -> bool:
        """Is this call never evidence?"""
        if self.allowed and read_request(name, args)[0].key in self.allowed:
            return True
        patterns = self.settings.may_repeat
        texts = searched_texts(name, args) if patterns else ()
        return any(matches(pattern, text) for text in texts for pattern in patterns)

    def note(self, call: SeenCall, report: ToolResult, *, detected: bool) -> None:
        key, label = call.request.key, None
        if self.settings.labels or self.settings.journal_labels:
            earlier = next((it for it in reversed(self._calls) if it.key == key), None)
            if earlier or detected:
                label = (earlier and earlier.label) or label_call(report.name, report.args)
        self._calls.append(_PastCall(call.step, key, call.result.gist, call.progressed, label))

    def screen(self, detection: Detection, step: int, *, of_subagent: bool = False) -> Detection | None:
        """The detection with its label, unless that repeating is allowed or still has room."""
        if of_subagent:
            repeating = Repeating(detection, frozenset({("subagent", detection.kind, detection.label)}))
        else:
            repeating = self._of_text(detection) if detection.in_response else self._of_calls(detection)
        self.latest = repeating
        if repeating.is_within(self.allowed):
            return None
        room = next((it for it in self._rooms if it.is_open and repeating.is_within(it.marks)), None)
        if room and detection.evidence != "notice" and self._fits(room, detection, step):
            return None
        return repeating.detection

    def may_answer(self, repeating: Repeating) -> bool:
        room = self._room_of(repeating)
        in_all = sum(it.answers for it in self._rooms)
        return in_all < _ANSWERS_IN_EPOCH and (room is None or room.answers < ANSWERS)

    def make_room(self, repeating: Repeating) -> None:
        if (room := self._room_of(repeating)) is None:
            self._rooms.append(room := _Room())
        room.marks |= repeating.marks
        room.answers += 1
        room.is_open = True
        room.passed.clear()

    def allow(self, repeating: Repeating) -> None:
        self.allowed |= repeating.marks

    def _room_of(self, repeating: Repeating) -> _Room | None:
        return next((it for it in self._rooms if it.marks & repeating.marks), None)

    def _fits(self, room: _Room, detection: Detection, step: int) -> bool:
        """Like any threshold, the room is counted afresh in each response, and after a break with news."""
        onset = detection.onset.step
        if detection.in_response:
            afresh = onset != room.last_step
        else:
            afresh = any(it.progressed for it in self._calls if room.last_step < it.step < onset)
        if afresh:
            room.passed.clear()
        room.last_step = onset if detection.in_response else step
        # Call rules and run rules count the same repeats, each in its own way.
        counted = "" if detection.in_response else detection.kind
        room.passed[counted] += 1
        if room.passed[counted] >= ROOM:
            room.is_open = False
        return room.is_open

    def _of_text(self, detection: Detection) -> Repeating:
        onset, last = detection.onset, self.latest
        # Read from another place, the same text may be put down to another rule.
        if last and (last.detection.onset.step, last.detection.onset.channel) == (onset.step, onset.channel):
            return Repeating(detection, last.marks)
        return Repeating(detection, frozenset({(onset.channel, detection.kind)}))

    def _of_calls(self, detection: Detection) -> Repeating:
        calls = [it for it in self._calls if it.step >= detection.onset.step]
        keys = Counter(it.key for it in calls)
        marks: frozenset[Hashable]
        if calls and (times := keys[calls[-1].key]) > 1:
            named = [key for key, count in keys.items() if count >= max(times - 1, 2)]
            marks = frozenset(named)
        else:
            named = [it.key for it in calls[-1:]]
            results = Counter(("result", it.gist) for it in calls)
            marks = frozenset(it for it, count in results.items() if count > 1) or frozenset({detection.kind})
        known = {it.key: it.label for it in calls if it.label}
        labels = [known[key] for key in named if key in known]
        shown = list(dict.fromkeys(it.text for it in labels))[:_LABELS_SHOWN]
        pattern = "|".join(dict.fromkeys(it.pattern for it in labels))
        labelled = replace(detection, label=", ".join(shown) or None)
        return Repeating(labelled, marks, pattern if 0 < len(pattern) <= MAX_PATTERN_CHARS else None)
