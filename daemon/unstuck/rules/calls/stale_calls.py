from collections import deque

from unstuck_protocol import Settings

from ...evidence.calls.call import Change, Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ...evidence.seen import Seen
from ..examples import Example, edit, shell, word
from ..rule import Answer, Threshold
from . import CallRule

_WINDOW = 12
# Many calls get one short receipt. A longer answer says something, and saying it again is no news.
_LONG_ANSWER_BYTES = 150
# Coming back once may be a check.
_FIRST_RETURN = 0.5
_OTHER_NUMBERS = 0.75


class StaleCalls(CallRule):
    """Of the last twelve calls, {stale_calls} got an answer that had come before, numbers aside."""

    kind, rank = "stale_calls", 20
    catches = Example("Old calls among new", lambda n: shell(f"./see {word(n % 4 or n)}", word(n % 4 or n)))
    leaves = Example(
        "The same checks after each edit",
        lambda n: edit("a.py", word(n), word(n + 1)) + [it for k in range(4) for it in shell(word(k), "ok")],
    )
    stale_calls = Threshold(7, ge=2, le=_WINDOW)
    evidence = "weak"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._forget_answers()

    def clear(self) -> None:
        self._window: deque[tuple[int, float]] = deque(maxlen=_WINDOW)

    def see_compaction(self) -> None:
        self._forget_answers()
        self.clear()

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        weight = self._staleness(call)
        if weight and self.room(call.excuse) > 1:
            return None
        self._window.append((call.step, weight * (call.decision > 0)))
        if not weight or sum(weight for _, weight in self._window) < min(
            self.needed(self.stale_calls), _WINDOW
        ):
            return None
        steps = [step for step, weight in self._window if weight]
        reason = f"{len(steps)} of the last {len(self._window)} calls got an answer that had come before."
        self.warned |= call.excuse is not None
        return self.found(reason, steps[0])

    def _forget_answers(self) -> None:
        self._once, self._twice = Seen(512), Seen(512)
        self._edits = self._steps = 0

    def _staleness(self, call: SeenCall) -> float:
        request, result = call.request, call.result
        if call.renumbered:
            return 1
        self._edits += call.lands
        self._steps += call.steps_on
        if call.only_numbers_moved:
            return 0 if self._once.is_new(hash((request.key, self._edits)) & 0xFFFFFFFF) else _OTHER_NUMBERS
        # A good answer is worth having again after an edit. A failure that stays is not.
        asked = request.key if self._only_answers_itself(call) else 0
        # So is a receipt for a routine that goes with each step of a series.
        routine = call.acts and result.size < _LONG_ANSWER_BYTES
        since = 0 if result.failed else self._edits + routine * self._steps
        answer = hash((asked, result.gist, since)) & 0xFFFFFFFF
        first = self._once.is_new(answer)
        if call.new_result or (first and (asked or not call.rebuffed)):
            return 0
        return _FIRST_RETURN if self._twice.is_new(answer) and not call.rebuffed else 1

    def _only_answers_itself(self, call: SeenCall) -> bool:
        """Would healthy work get this same answer to other calls too?"""
        request, result = call.request, call.result
        if call.rebuffed:
            return call.new_target and result.size < _LONG_ANSWER_BYTES
        # A shell may print one banner before every command, as a tool may for every item of a batch.
        varied = call.change is Change.TARGET or (request.shell and call.change is Change.FRESH)
        return result.size < _LONG_ANSWER_BYTES or request.role is Role.WRITE or varied
