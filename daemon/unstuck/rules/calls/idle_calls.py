from ...evidence.calls.call import Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..examples import Example, shell, word
from ..rule import Answer, Feed, Threshold
from . import CallRule


class IdleCalls(CallRule):
    """{idle_calls} calls such as `true` or `echo ok` could neither change nor find out anything."""

    kind, rank = "idle_calls", 12
    inputs = Feed.CALL | Feed.WAIT
    advice = "If you are waiting, sleep or block. If the work is done, say so and end your turn."
    catches = Example("Echoing numbers", lambda n: shell(f"echo {n}", str(n)))
    leaves = Example("An `echo` into a file", lambda n: shell(f"echo {n} > {word(n)}"))
    idle_calls = Threshold(6)

    def clear(self) -> None:
        self._count = 0
        self._onset = 0

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        if call.request.role is not Role.IDLE:
            if call.progressed or call.waiting:
                self.clear()
            return None
        if not self._count:
            self._onset = call.step
        self._count += call.decision > 0 and call.room == 1
        if self._count < self.needed(self.idle_calls, least=3):
            return None
        return self.found(
            f"{self._count} {call.request.tool} calls did nothing: they change nothing and find nothing out.",
            self._onset,
        )
