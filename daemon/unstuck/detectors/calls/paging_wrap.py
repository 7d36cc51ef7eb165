"""Paging that wraps round: page after page whose lines have all been read twice already."""

from unstuck_protocol import Detection

from .call import Call, Role
from .rule import Rule
from .trail import Trail


class PagingWrap(Rule):
    kind = "paging_wrap"

    def clear(self) -> None:
        self._pages: list[Call] = []

    def see(self, call: Call, trail: Trail) -> Detection | None:
        if call.progressed:
            self.clear()
        if call.progressed or call.request.role is not Role.READ or not call.worn or not call.decision:
            return None
        if self._pages and self._pages[-1].request.place != call.request.place:
            self.clear()
        if self._pages and self._pages[-1].overlap(call) > 0.5:
            return None  # the same part again is the re-read rule's
        self._pages.append(call)
        if len(self._pages) < self.needed(self.settings.paging_wrap_pages):
            return None
        if trail.cyclic:
            del self._pages[0]
            return None
        return self.found(
            f"Paging with {call.request.tool} has wrapped round: "
            f"{len(self._pages)} pages in a row had each been read twice before.",
            self._pages[0].step,
        )
