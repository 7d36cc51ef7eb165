"""The same part of a file, read again and again with no change in between."""

from unstuck_protocol import Detection

from .call import Call, Role
from .rule import Rule
from .trail import Trail

_SAME_PART = 0.7
_KEPT_READS = 64


class Reread(Rule):
    kind = "reread"
    evidence = "weak"

    def clear(self) -> None:
        self._reads: list[Call] = []

    def see(self, call: Call, trail: Trail) -> Detection | None:
        request = call.request
        if call.reply.failed or (call.doubtful and not self.settings.literal_rules):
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
        if any(it.request.key == request.key and it.reply.gist != call.reply.gist for it in same) or (
            call.new_result and not _only_shifted(call, same)
        ):
            reads = [it for it in reads if all(it is not changed for changed in same)]
            same = []
        self._reads = [*reads, call]
        if len(same) + 1 < self.needed(self.settings.reread_times, least=3):
            return None
        return self.found(
            f"The same part of one file was read {len(same) + 1} times with {request.tool}, "
            "with no change in between.",
            same[0].step,
        )


def _only_shifted(call: Call, same: list[Call]) -> bool:
    """A range moved by a line or two shows a new line, and is still the same part as the first."""
    return bool(same) and call.request.key != same[0].request.key
