from unstuck_protocol import Detection

from ...evidence.calls.call import SeenCall
from ...evidence.calls.recent import RecentCalls
from ..examples import Example, shell, word
from ..rule import Answer, Feed, Threshold
from . import CallRule


class LongWait(CallRule):
    """The agent has waited through {long_wait_calls} calls with no change."""

    kind, rank = "long_wait", 6
    inputs = Feed.CALL | Feed.WAIT
    catches = Example("A silent job", lambda n: shell("sleep 30; ./job", "Job 2 is running."))
    leaves = Example("A wait whose output moves", lambda n: shell("sleep 30; ./job", f"Running {word(n)}."))
    long_wait_calls = Threshold(20, ge=2, le=100_000)
    evidence = "notice"

    _notices = 0

    def reported(self, detection: Detection) -> None:
        self._notices += 1
        self.clear()

    def clear(self) -> None:
        self._count = 0
        self._onset = 0

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        if call.new_result if call.waiting else call.progressed:
            self.clear()
        if not call.waiting:
            return None
        if not self._count:
            self._onset = call.step
        self._count += 1
        # Each notice doubles the wait for the next, so that a long night does not fill the screen.
        if self._count < self.needed(self.long_wait_calls) << self._notices:
            return None
        return self.found(
            f"The agent has waited through {self._count} calls, the last to {call.request.tool}, "
            "with no change in the results.",
            self._onset,
        )
