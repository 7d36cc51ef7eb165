from collections import deque

from ...evidence.calls.call import SeenCall
from ...evidence.calls.recent import RecentCalls
from ..advice import FIND_THE_CAUSE
from ..examples import Example, edit, shell, word
from ..rule import Answer, Threshold
from . import CallRule

_WINDOW = 48
# A search by elimination, such as a bisection, fails alike until its last step.
_AFTER_A_STEP = 1 / 3


class ReturningFailure(CallRule):
    """One call failed in the same way {returning_failures} times among other calls, with no edit between."""

    kind, rank = "returning_failure", 8
    advice = FIND_THE_CAUSE
    catches = Example("Trying again", lambda n: shell("make", "Error 2") + shell(f"./see {n}", word(n)))
    leaves = Example("A check after each edit", lambda n: shell("make", "Error 2") + edit(word(n), "a", "b"))
    returning_failures = Threshold(6)
    evidence = "weak"  # the calls in between may be real attempts at a cure

    def clear(self) -> None:
        self._failures: deque[tuple[SeenCall, float] | None] = deque(maxlen=_WINDOW)
        self._stepped = False

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        if call.lands or (call.moved and call.new_result and call.result.failed):  # such as a countdown
            self.clear()
        self._stepped |= call.steps_on and not call.result.failed
        # With nothing new between two tries, they are a plain repeat.
        counts = call.result.failed and call.room == 1
        counts = counts and all(it.identity != call.identity for it in list(recent.stretch)[:-1])
        self._failures.append((call, _AFTER_A_STEP if self._stepped else 1) if counts else None)
        if not counts:
            return None
        self._stepped = False
        tries = [it for it in self._failures if it and it[0].identity == call.identity]
        if round(sum(weight for _, weight in tries), 6) < self.needed(self.returning_failures, least=3):
            return None
        what = f"The same {call.request.tool} call failed in the same way {len(tries)} times"
        return self.found(f"{what}, whatever was tried in between.", tries[0][0].step)
