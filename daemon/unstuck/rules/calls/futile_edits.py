from dataclasses import dataclass

from ...evidence.calls.call import Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..examples import Example, edit, shell, word
from ..rule import Answer, Feed, Threshold
from . import CallRule

_KEPT = 32


@dataclass(slots=True)
class _Check:
    gist: int
    onset: int
    reworks: int
    failures: int = 1


class FutileEdits(CallRule):
    """One check failed in the same way, or the agent's own script printed the same,
    {futile_edits_checks} times, with the same files edited each time."""

    kind, rank = "futile_edits", 3
    inputs = Feed.CALL | Feed.WAIT  # a slow check is still a check
    advice = "Make sure that the check runs the code that you edit, then look for the cause elsewhere."
    catches = Example("No effect", lambda n: edit("a.py", "", word(n)) + shell("make", "Error 2"))
    leaves = Example(
        "Failures that change", lambda n: edit("a.py", "", word(n)) + shell("make", word(n), True)
    )
    futile_edits_checks = Threshold(8)
    evidence = "weak"  # hard debugging looks the same for a while

    def clear(self) -> None:
        self._checks: dict[int, _Check] = {}
        self._edited: list[int] = []
        self._reworks = 0  # new edits to a file that was edited before

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        request = call.request
        if call.lands:
            self._reworks += request.place in self._edited
            self._edited = [*self._edited[-_KEPT:], request.place]
        if request.role is not Role.OTHER or request.polls:
            return None
        check = self._checks.pop(request.key, None)
        if not (call.result.failed or call.probes):
            if call.new_result:  # some other check shows that the edits have an effect
                self._checks.clear()
            return None
        if check is None or check.gist != call.result.gist:
            if check is not None:
                self._checks.clear()
            check = _Check(call.result.gist, call.step, self._reworks)
        check.failures += check.reworks != self._reworks
        check.reworks = self._reworks
        self._checks = dict([*self._checks.items(), (request.key, check)][-_KEPT:])
        if check.failures < self.needed(self.futile_edits_checks):
            return None
        ended = "failed in the same way" if call.result.failed else "printed the same"
        return self.found(
            f"The same {request.tool} check {ended} {check.failures} times, "
            "though the same files were edited again each time.",
            check.onset,
        )
