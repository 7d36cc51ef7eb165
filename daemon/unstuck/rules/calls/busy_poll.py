from unstuck_protocol import Detection

from ...evidence.calls.call import Change, SeenCall
from ...evidence.calls.recent import RecentCalls
from ...evidence.calls.signs import Sign
from ..advice import SLEEP
from ..examples import Example, shell
from ..rule import Answer, Feed, Threshold
from . import CallRule


class BusyPoll(CallRule):
    """The agent asked after a job {busy_poll_calls} times without a pause, and got no news.
    While the job shows life, that is never a stop."""

    kind, rank = "busy_poll", 7
    inputs = Feed.CALL | Feed.WAIT
    advice = SLEEP
    catches = Example("Polls in a rush", lambda n: shell("./job", f"Job 2 is running ({n} s)."))
    leaves = Example("Polls with a sleep", lambda n: shell("sleep 9; ./job", f"Job 2 is running: step {n}."))
    busy_poll_calls = Threshold(36, ge=2, le=100_000)

    _told_of_a_live_job = 0

    def reported(self, detection: Detection) -> None:
        self._told_of_a_live_job += self._lives
        super().reported(detection)

    def clear(self) -> None:
        self._count = self._onset = 0
        self._lives = False

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        excuse = call.excuse if call.excuse and call.excuse.sign is Sign.POLLED else None
        if (call.waiting and not excuse) or (call.progressed and not (excuse and call.change is Change.NONE)):
            self.clear()
        if excuse is None:
            return None
        # A clock that runs in the answer shows life, as news does.
        self._lives |= call.moved
        if not self._count:
            self._onset = call.step
        self._count += call.decision > 0 and not call.progressed
        # A model that keeps its habit is reminded ever more rarely.
        if self._count < self.needed(self.busy_poll_calls) << self._told_of_a_live_job * self._lives:
            return None
        reason = (
            f"{self._count} calls, the last to {call.request.tool}, came without a pause and got no news."
        )
        return self.found(reason, self._onset, excuse._replace(stops=not self._lives))
