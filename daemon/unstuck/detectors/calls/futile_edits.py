"""Edit after edit to the same files, while the check that follows them fails in exactly the same way."""

from dataclasses import dataclass

from unstuck_protocol import Detection

from .call import Call, Role
from .rule import Rule
from .trail import Trail

_KEPT = 32


@dataclass(slots=True)
class _Check:
    gist: int
    onset: int
    reworks: int
    failures: int = 1


class FutileEdits(Rule):
    kind = "futile_edits"
    evidence = "weak"  # hard debugging looks the same for a while

    def clear(self) -> None:
        self._checks: dict[int, _Check] = {}
        self._edited: list[int] = []
        self._reworks = 0  # new edits to a file that was edited before

    def see(self, call: Call, trail: Trail) -> Detection | None:
        request = call.request
        if request.role is Role.WRITE and call.progressed and not call.reply.failed:
            self._reworks += request.place in self._edited
            self._edited = [*self._edited[-_KEPT:], request.place]
        if request.role is not Role.OTHER:
            return None
        check = self._checks.pop(request.key, None)
        if not call.reply.failed:
            if call.new_result:  # some other check shows that the edits have an effect
                self._checks.clear()
            return None
        if check is None or check.gist != call.reply.gist:
            if check is not None:
                self._checks.clear()
            check = _Check(call.reply.gist, call.step, self._reworks)
        check.failures += check.reworks != self._reworks
        check.reworks = self._reworks
        self._checks = dict([*self._checks.items(), (request.key, check)][-_KEPT:])
        if check.failures < self.needed(self.settings.futile_edits_checks):
            return None
        return self.found(
            f"The same {request.tool} check failed in the same way {check.failures} times, "
            "though the same files were edited again each time.",
            check.onset,
        )
