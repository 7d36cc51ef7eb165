from unstuck_protocol import Detection

from ...evidence.calls.call import Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ..advice import USE_WHAT_YOU_HAVE
from ..examples import Example, edit, read, shell, word
from ..rule import Answer, Claim, Threshold
from . import CallRule

_SAME_PART = 0.7
_KEPT_READS = 64


class Reread(CallRule):
    """The same part of a file was read {reread_times} times, with no change in between."""

    kind, rank = "reread", 4
    advice = USE_WHAT_YOU_HAVE
    catches = Example("Back to one file", lambda n: read("a.py") + shell(f"./survey {n}", word(n)))
    leaves = Example("Looking up one file between edits", lambda n: read("a.py") + edit(word(n), "a", "b"))
    reread_times = Threshold(4)
    evidence = "weak"

    _beyond_help: tuple[int, int] | None = None

    def clear(self) -> None:
        self._reads: list[SeenCall] = []

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        """A few needless reads never count towards a stop: one read is claimed until it has come twice as
        often as it takes to be corrected."""
        found = self._count(call)
        in_a_row = recent.cycles.get(1, (0, 0))[0]
        if not in_a_row or call.request.role is not Role.READ or call.result.failed:
            return found
        if in_a_row >= 2 * self.needed(self.reread_times):
            self._beyond_help = call.identity
        return None if self._beyond_help == call.identity else Claim(found=found)

    def _count(self, call: SeenCall) -> Detection | None:
        request = call.request
        if call.result.failed or call.room > 1:
            return None
        if request.role is Role.WRITE:
            if call.progressed and not self.settings.literal_rules:
                self.clear()
            self._reads = [it for it in self._reads if it.request.place != request.place]
        if request.role is not Role.READ:
            return None
        oldest = call.turn - self.settings.window_turns
        reads = [it for it in self._reads[-_KEPT_READS:] if it.turn > oldest]
        same = [it for it in reads if it.request.place == request.place and it.overlap(call) >= _SAME_PART]
        if any(it.request.key == request.key and it.result.gist != call.result.gist for it in same) or (
            call.new_result and not _only_shifted(call, same)
        ):
            reads = [it for it in reads if all(it is not changed for changed in same)]
            same = []
        self._reads = [*reads, call]
        if len(same) + 1 < self.needed(self.reread_times, least=3):
            return None
        return self.found(
            f"The same content was read {len(same) + 1} times with {request.tool}, and nothing changed it.",
            same[0].step,
        )


def _only_shifted(call: SeenCall, same: list[SeenCall]) -> bool:
    """A range moved by a line or two shows a new line, and is still the same part as the first."""
    return bool(same) and call.request.key != same[0].request.key
