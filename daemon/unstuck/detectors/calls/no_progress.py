"""Calls in no fixed order that repeat or reword each other, and get results that are already known."""

from unstuck_protocol import Detection

from .call import Call, Change, Role
from .rule import Rule
from .trail import Trail


class NoProgress(Rule):
    kind = "no_progress"

    def clear(self) -> None:
        self._weight = 1.0
        self._count = 0
        self._onset = 0

    def see(self, call: Call, trail: Trail) -> Detection | None:
        if call.progressed or not self._count:
            self.clear()
            self._onset = call.step
        self._count += 1
        earlier = list(trail.stretch)[:-1]
        if not _goes_over_old_ground(call, earlier):
            return None
        self._weight += call.decision / call.patience
        if self._weight < self.needed(self.settings.no_progress_calls, least=3) or trail.cyclic:
            return None
        if call.request.role is Role.DELEGATE:
            what = f"Much the same brief went to {call.request.tool} again and again: {self._count} calls"
        else:
            what = (
                f"Variations on the same few calls, the last to {call.request.tool}, ran {self._count} times"
            )
        doubtful = call.doubtful or _pages_on(call, earlier)
        return self.found(f"{what} with nothing new in the results.", self._onset, doubtful)


def _pages_on(call: Call, earlier: list[Call]) -> bool:
    """A filtered listing can give many empty pages, each with a new cursor."""
    fresh = all(it.reply.exact != call.reply.exact for it in earlier)
    return call.request.role is Role.READ and call.reply.empty and fresh


def _goes_over_old_ground(call: Call, earlier: list[Call]) -> bool:
    """Reads, and searches for something else, are left to the rules that only correct."""
    request = call.request
    past_last_page = request.role is Role.READ and call.reply.empty and call.change is not Change.NONE
    if past_last_page:
        return any((it.request.place, it.reply.gist) == (request.place, call.reply.gist) for it in earlier)
    if request.role is Role.READ and not call.reply.failed:
        return any(it.identity == call.identity for it in earlier) and any(
            it.request.role is not Role.READ and not it.progressed for it in earlier[-2:]
        )
    if request.role is Role.SEARCH and call.change is not Change.NONE and not call.reply.failed:
        return any(
            (it.request.pattern, it.request.place) == (request.pattern, request.place) for it in earlier
        )
    if call.change is Change.TWEAK or (call.change is Change.NONE and call.reply.failed):
        return request.role is Role.DELEGATE or any(it.reply.gist == call.reply.gist for it in earlier)
    if request.role is Role.DELEGATE:
        return any(it.request.key == request.key for it in earlier)
    return any(it.identity == call.identity for it in earlier)
