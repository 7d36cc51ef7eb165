from collections import deque
from collections.abc import Sequence

from ...evidence.calls.call import Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..advice import USE_WHAT_YOU_HAVE
from ..examples import Example, read
from ..rule import Answer, Threshold
from . import CallRule

_KEPT_PAGES = 100
_PROBED_LINES = 8


class PagingWrap(CallRule):
    """Paging wrapped round: {paging_wrap_pages} pages came up that had each been read twice before."""

    kind, rank = "paging_wrap", 14
    advice = USE_WHAT_YOU_HAVE
    catches = Example("Six pages, over and over", lambda n: read("big.py", n % 6 * 40 + n // 6))
    leaves = Example("Paging forward", lambda n: read("big.py", n * 40))
    paging_wrap_pages = Threshold(4)

    def clear(self) -> None:
        self._known: deque[Sequence[int]] = deque(maxlen=_KEPT_PAGES)  # pages that brought nothing new
        self._last: SeenCall | None = None
        self._count = 0
        self._onset = 0

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        if call.progressed:
            self.clear()
            return None
        if call.request.role is not Role.READ or not call.lines:
            return None
        if self._last is None or self._last.request.place != call.request.place:
            self.clear()
            self._onset = call.step
        elif self._last.overlap(call) > 0.5:
            return None  # the same part again is not paging
        probes = call.lines[:_PROBED_LINES]
        found = sum(any(line in page for page in self._known) for line in probes)
        self._count += 2 * found > len(probes) and call.decision > 0
        self._known.append(call.lines)
        self._last = call
        if self._count < self.needed(self.paging_wrap_pages):
            return None
        return self.found(
            f"Paging with {call.request.tool} has wrapped round: "
            f"{self._count} pages came up again that had each been read twice before.",
            self._onset,
        )
