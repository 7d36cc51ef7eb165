"""Calls that vary, and keep running into errors that they have already met."""

from unstuck_protocol import Detection

from .call import Call, Change
from .rule import Rule
from .trail import Trail


class SameError(Rule):
    kind = "same_error"

    def clear(self) -> None:
        self._errors: list[Call] = []
        self._weight = 0.0
        self._count = 0
        self._onset = 0

    def see(self, call: Call, trail: Trail) -> Detection | None:
        if not call.reply.failed:
            if call.progressed:
                self.clear()
            return None
        likeness = max((_likeness(earlier, call) for earlier in self._errors), default=0.0)
        if not self._errors or (call.progressed and not likeness):
            self.clear()
            self._weight, self._onset = 1.0, call.step
        self._weight += likeness * call.decision / call.patience
        self._count += 1
        self._errors = [*self._errors[-7:], call]
        if self._weight < self.needed(self.settings.same_error_tries, least=3) or trail.cyclic:
            return None
        return self.found(
            f"{self._count} calls failed with the same errors, the last to {call.request.tool}, "
            "however the arguments changed.",
            self._onset,
        )


def _likeness(earlier: Call, call: Call) -> float:
    """An error about each new target in turn may be a survey's answer, so it weighs half."""
    if earlier.reply.gist == call.reply.gist:
        return 0.5 if call.reply.missing and call.change is Change.TARGET else 1.0
    same_form = call.reply.form and earlier.reply.form == call.reply.form
    return 0.5 if same_form and call.change is not Change.NONE else 0.0
