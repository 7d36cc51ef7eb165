"""Calls that can neither change nor find out anything, such as `true` or the `echo` of a literal."""

from unstuck_protocol import Detection

from .call import Call, Role
from .rule import Rule
from .trail import Trail


class IdleCalls(Rule):
    kind = "idle_calls"

    def clear(self) -> None:
        self._count = 0
        self._onset = 0

    def see(self, call: Call, trail: Trail) -> Detection | None:
        if call.request.role is not Role.IDLE:
            if call.progressed or call.waiting:
                self.clear()
            return None
        if not self._count:
            self._onset = call.step
        self._count += call.decision > 0
        if self._count < self.needed(self.settings.idle_calls, least=3) or (
            trail.cyclic and not call.waiting
        ):
            return None
        return self.found(
            f"{self._count} {call.request.tool} calls did nothing: they change nothing and find nothing out.",
            self._onset,
        )
