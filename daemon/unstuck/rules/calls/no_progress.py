from ...evidence.calls.call import Change, Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..examples import Example, shell, word
from ..rule import Answer, Threshold
from . import CallRule


class NoProgress(CallRule):
    """{no_progress_calls} calls in no fixed order repeated or reworded each other, and got known results."""

    kind, rank = "no_progress", 15
    catches = Example("Tinkering", lambda n: shell("ls src" + " | sort" * n, "main.py"))
    leaves = Example("A batch over many files", lambda n: shell(f"convert {word(n)}.png", "ok"))
    no_progress_calls = Threshold(6)

    def clear(self) -> None:
        self._weight = 1.0
        self._count = 0
        self._onset = 0

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        if call.progressed or not self._count:
            self.clear()
            self._onset = call.step
        self._count += 1
        earlier = list(recent.stretch)[:-1]
        if not _goes_over_old_ground(call, earlier):
            return None
        self._weight += call.decision / self.room(call.excuse)
        if round(self._weight, 6) < self.needed(self.no_progress_calls, least=3):
            return None
        if call.request.role is Role.DELEGATE:
            what = f"Much the same brief went to {call.request.tool} again and again: {self._count} calls"
        else:
            what = (
                f"Variations on the same few calls, the last to {call.request.tool}, ran {self._count} times"
            )
        return self.found(f"{what} with nothing new in the results.", self._onset, call.excuse)


def _goes_over_old_ground(call: SeenCall, earlier: list[SeenCall]) -> bool:
    """A needless read, or a search for something else, is too ordinary to count towards a stop."""
    request = call.request
    past_last_page = request.role is Role.READ and call.result.empty and call.change is not Change.NONE
    if past_last_page:
        return any((it.request.place, it.result.gist) == (request.place, call.result.gist) for it in earlier)
    if request.role is Role.READ and not call.result.failed:
        return any(it.identity == call.identity for it in earlier) and any(
            it.request.role is not Role.READ and not it.progressed for it in earlier[-2:]
        )
    if request.role is Role.SEARCH and call.change is not Change.NONE and not call.result.failed:
        return any(
            (it.request.pattern, it.request.place) == (request.pattern, request.place) for it in earlier
        )
    if call.change is Change.TWEAK or (call.change is Change.NONE and call.result.failed):
        return request.role is Role.DELEGATE or any(it.result.gist == call.result.gist for it in earlier)
    if request.role is Role.DELEGATE:
        return any(it.request.key == request.key for it in earlier)
    return any(it.identity == call.identity for it in earlier)
