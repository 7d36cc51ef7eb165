from collections import deque
from typing import NamedTuple

from ...evidence.calls.call import Change, Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..examples import Example, edit, read, word
from ..rule import Answer, Feed, Threshold
from . import CallRule

_KEPT_EDITS = 100


class _Edit(NamedTuple):
    place: int
    key: int
    step: int


class EditUndo(CallRule):
    """A change to one file was made and undone {edit_undo_repeats} times."""

    kind, rank = "edit_undo", 10
    inputs = Feed.CALL | Feed.WAIT
    advice = "Neither version works. Work out why each one fails before you edit again."
    catches = Example("To and fro", lambda n: edit("a.py", *("up", "on")[:: (-1) ** n]) + read(word(n)))
    leaves = Example("Edits that move on", lambda n: edit("a.py", word(n), word(n + 1)) + read(word(n)))
    edit_undo_repeats = Threshold(3)  # twice is how one checks that a fix is the cause

    def clear(self) -> None:
        self._edits: deque[_Edit] = deque(maxlen=_KEPT_EDITS)

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        request = call.request
        if call.result.failed:
            return None
        if request.role is not Role.WRITE or request.only_notes:
            if self._shows_an_effect(call):
                self.clear()
            return None
        if call.change is not Change.NONE:  # a new edit, which may be the first to undo the last
            self._edits = deque(list(self._edits)[-1:], maxlen=_KEPT_EDITS)
        here = [edit for edit in self._edits if edit.place == request.place]
        if here and here[-1].key == request.key:
            return None
        self._edits.append(_Edit(request.place, request.key, call.step))
        keys = [edit.key for edit in here] + [request.key]
        times = self.needed(self.edit_undo_repeats, least=3)
        if not here or min(keys.count(request.key), keys.count(here[-1].key)) < times or recent.lapped:
            return None
        return self.found(f"The same {request.tool} change was made and undone {times} times.", here[0].step)

    def _shows_an_effect(self, call: SeenCall) -> bool:
        """Good new results mean a switch is being measured; new content, that the file is not going back."""
        if call.request.role is Role.READ:
            return call.new_result and any(edit.place == call.request.place for edit in self._edits)
        return call.progressed and call.request.role is not Role.SEARCH
