"""Paging that wraps round: a pass over a file brings nothing new, and then the same pages come again."""

from collections import deque
from collections.abc import Sequence

from unstuck_protocol import Detection

from .call import Call, Role
from .rule import Rule
from .trail import Trail

_KEPT_PAGES = 100
_PROBED_LINES = 8


class PagingWrap(Rule):
    kind = "paging_wrap"

    def clear(self) -> None:
        self._known: deque[Sequence[int]] = deque(maxlen=_KEPT_PAGES)  # pages that brought nothing new
        self._last: Call | None = None
        self._count = 0
        self._onset = 0

    def see(self, call: Call, trail: Trail) -> Detection | None:
        if call.progressed:
            self.clear()
            return None
        if call.request.role is not Role.READ or not call.lines:
            return None
        if self._last is None or self._last.request.place != call.request.place:
            self.clear()
            self._onset = call.step
        elif self._last.overlap(call) > 0.5:
            return None  # the same part again is the re-read rule's
        probes = call.lines[:_PROBED_LINES]
        found = sum(any(line in page for page in self._known) for line in probes)
        self._count += 2 * found > len(probes) and call.decision > 0
        self._known.append(call.lines)
        self._last = call
        if self._count < self.needed(self.settings.paging_wrap_pages) or trail.cyclic:
            return None
        return self.found(
            f"Paging with {call.request.tool} has wrapped round: "
            f"{self._count} pages came up again that had each been read twice before.",
            self._onset,
        )
