"""Edits that undo each other: the same few changes come round again, whatever is looked at between."""

from unstuck_protocol import Detection

from .call import Call, Change, Role
from .rule import Rule
from .trail import Trail

_KEPT_EDITS = 100


class EditUndo(Rule):
    kind = "edit_undo"

    def clear(self) -> None:
        self._edits: list[tuple[int, int]] = []

    def see(self, call: Call, trail: Trail) -> Detection | None:
        request = call.request
        if request.role is not Role.WRITE or call.reply.failed:
            # Switching something on and off to measure it brings good results that are new.
            if call.progressed and request.role not in (Role.READ, Role.SEARCH) and not call.reply.failed:
                self._edits = self._edits[-1:]
            return None
        if call.change is not Change.NONE:
            self._edits = self._edits[-1:]
        if self._edits and self._edits[-1][0] == request.key:
            return None
        self._edits = [*self._edits[-_KEPT_EDITS:], (request.key, call.step)]
        keys = [key for key, _ in self._edits]
        times = self.needed(self.settings.edit_undo_repeats, least=3)
        if len(keys) < 2 or min(keys.count(keys[-1]), keys.count(keys[-2])) < times or trail.cyclic:
            return None
        return self.found(
            f"The same {request.tool} changes were made and undone {times} times.", self._edits[0][1]
        )
