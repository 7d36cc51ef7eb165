"""Waiting on something that is alive. It is never a loop, but the person may want to know."""

from unstuck_protocol import Detection, Settings

from .call import Call
from .rule import Rule
from .trail import Trail


class LongWait(Rule):
    kind = "long_wait"
    evidence = "notice"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._notices = 0

    def clear(self) -> None:
        self._count = 0
        self._onset = 0

    def see(self, call: Call, trail: Trail) -> Detection | None:
        if call.new_result if call.waiting else call.progressed:
            self.clear()
        if not call.waiting:
            return None
        if not self._count:
            self._onset = call.step
        self._count += 1
        # Each notice doubles the wait for the next, so that a long night does not fill the screen.
        if self._count < self.needed(self.settings.long_wait_calls) << self._notices:
            return None
        self._notices += 1
        return self.found(
            f"The agent has waited through {self._count} calls, the last to {call.request.tool}, "
            "with no change in the results.",
            self._onset,
        )
