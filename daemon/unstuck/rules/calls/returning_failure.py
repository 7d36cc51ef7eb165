from collections import deque

from ...evidence.calls.call import SeenCall
from ...evidence.calls.recent import RecentCalls
from ..advice import FIND_THE_CAUSE
from ..examples import Example, edit, shell, word
from ..rule import Answer, Threshold
from . import CallRule

_WINDOW = 30


class ReturningFailure(CallRule):
    """One call failed in the same way {returning_failures} times among other calls, with no edit between."""

    kind, rank = "returning_failure", 8
    advice = FIND_THE_CAUSE
    catches = Example("Trying again", lambda n: shell("make", "Error 2") + shell(f"./see {n}", word(n)))
    leaves = Example("A check after each edit", lambda n: shell("make", "Error 2") + edit(word(n), "a", "b"))
    returning_failures = Threshold(6)
    evidence = "weak"  # the calls in between may be real attempts at a cure

    def clear(self) -> None:
        self._failures: deque[SeenCall | None] = deque(maxlen=_WINDOW)

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        if call.lands or (call.moved and call.new_result and call.result.failed):  # such as a countdown
            self.clear()
        # With nothing new between two tries, they are a plain repeat.
        counts = call.result.failed and call.room == 1
        counts = counts and all(it.identity != call.identity for it in list(recent.stretch)[:-1])
        self._failures.append(call if counts else None)
        if not counts:
            return None
        steps = [it.step for it in self._failures if it and it.identity == call.identity]
        if len(steps) < self.needed(self.returning_failures, least=3):
            return None
        what = f"The same {call.request.tool} call failed in the same way {len(steps)} times"
        return self.found(f"{what}, with no edit between.", steps[0])
