from ...evidence.calls.call import Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..advice import READ_AFRESH
from ..examples import Example, shell, word
from ..rule import Answer, Threshold
from . import CallRule


class LostEdits(CallRule):
    """{lost_edits} edits in a row to one file failed, or left the agent's view of it as it was."""

    kind, rank = "lost_edits", 9
    catches = Example("No match", lambda n: shell(f"sed -i s/{word(n)}/x/ a.py") + shell("cat a.py", "x = 1"))
    leaves = Example(
        "Edits that show", lambda n: shell(f"sed -i s/{word(n)}/x/ a.py") + shell("cat a.py", word(n))
    )
    lost_edits = Threshold(6)
    evidence = "weak"
    advice = READ_AFRESH

    def clear(self) -> None:
        self._place: int | None = None
        self._steps: list[int] = []
        self._unchecked: int | None = None  # the step of an edit that said it worked
        self._view: tuple[int, int] | None = None

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        request = call.request
        if request.role is Role.WRITE:
            if request.place != self._place or self._unchecked is not None:
                self.clear()
                self._place = request.place
            if not call.result.failed:
                self._unchecked = call.step
                return None
            self._steps += [call.step] * (call.decision > 0)
        elif request.role is Role.READ and request.place == self._place and not call.result.fruitless:
            if self._unchecked is not None:
                self._steps = [*self._steps, self._unchecked] if call.identity == self._view else []
            self._unchecked, self._view = None, call.identity
        if len(self._steps) < self.needed(self.lost_edits, least=3):
            return None
        return self.found(f"{len(self._steps)} edits in a row to one file did not land.", self._steps[0])
