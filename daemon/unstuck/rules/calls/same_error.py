from ...evidence.calls.call import Change, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..advice import FIND_THE_CAUSE
from ..examples import Example, tool, word
from ..rule import Answer, Threshold
from . import CallRule

# A different error is a little news, but it does not show that the old ones are mended.
_NEW_ERROR_CREDIT = 0.5
_EXACT_REPEAT = 1.25
_MISSING_IN_TURN = 0.35
_MOSTLY = 0.75


class SameError(CallRule):
    """{same_error_tries} tries met errors that had been met already, however the arguments changed."""

    kind, rank = "same_error", 13
    advice = FIND_THE_CAUSE
    catches = Example("A dead key", lambda n: tool("lookup", "Error: key revoked", tree=word(n)))
    leaves = Example("Errors that differ", lambda n: tool("lookup", f"Error: {word(n)} is bent", tree="a"))
    same_error_tries = Threshold(5)

    def clear(self) -> None:
        self._errors: list[SeenCall] = []
        self._weight = 0.0
        self._count = 0
        self._excused = 0
        self._onset = 0

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        if not call.result.failed:
            if call.progressed:
                self.clear()
            return None
        likeness = max((_likeness(earlier, call) for earlier in self._errors), default=0.0)
        if not likeness and call.progressed:
            self._weight -= _NEW_ERROR_CREDIT
        if self._weight < 1:
            self._weight, self._count, self._excused, self._onset = 1.0, 0, 0, call.step
        self._count += 1
        self._errors = [*self._errors[-7:], call]
        self._excused += call.excuse is not None
        excuse = call.excuse if self._excused >= _MOSTLY * (self._count - 1) else None
        self._weight += likeness * call.decision / self.room(excuse)
        if round(self._weight, 6) < self.needed(self.same_error_tries, least=3):
            return None
        reason = f"{self._count} calls failed with the same errors, the last to {call.request.tool}"
        return self.found(f"{reason}, however the arguments changed.", self._onset, excuse)


def _likeness(earlier: SeenCall, call: SeenCall) -> float:
    """A long report, or an error about each new target in turn, may answer a survey, and weighs less."""
    if earlier.identity == call.identity:
        return 0.0 if call.new_result else _EXACT_REPEAT  # it may hold a countdown
    if earlier.result.gist == call.result.gist:
        survey = not call.result.form or (call.result.missing and call.change is Change.TARGET)
        return 0.5 if survey else 1.0
    mine, theirs = call.result, earlier.result
    if mine.form and (mine.form, mine.numbers) == (theirs.form, theirs.numbers):
        return _MISSING_IN_TURN if mine.missing else 0.5
    return 0.0
