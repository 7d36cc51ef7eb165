"""The same call, or the same sequence of calls, again and again with the same results."""

from unstuck_protocol import Detection, Settings

from .call import Call, Role
from .rule import Rule
from .trail import Trail

_MIN_SEQUENCE_CALLS = 6
# Longer cycles cannot fit three times into the default window, so for them one lap has to.
_LONGEST_IN_WINDOW = 3
# Good results that match only once timings and ids are set aside may be a measurement being repeated.
_LOOSE_EXTRA_LAPS = 2


class CallCycle(Rule):
    kind = "call_cycle"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._spared_read: tuple[int, int] | None = None

    def see(self, call: Call, trail: Trail) -> Detection | None:
        for period, (length, onset) in trail.cycles.items():
            calls = list(trail.calls)[-length:]
            if length >= self._calls_needed(calls, period) and self._in_window(calls, period):
                if period > 1:
                    tools = ", ".join(list(dict.fromkeys(it.request.tool for it in calls[-period:]))[:3])
                    what = f"The same sequence of {period} calls ({tools}) ran {length // period} times"
                elif self._spares(call, length):
                    return None
                else:
                    what = f"The same {call.request.tool} call ran {length} times in a row"
                doubtful = any(it.doubtful for it in calls[-period:])
                return self.found(f"{what} with nothing new in the results.", onset, doubtful)
            if length >= 2 * period + _LONGEST_IN_WINDOW * (period == 1):
                break  # its multiples are the same cycle
        return None

    def _calls_needed(self, calls: list[Call], period: int) -> int:
        if period == 1:
            laps = self.needed(self.settings.call_repeats, least=3)
        else:
            laps = max(self.needed(self.settings.cycle_repeats), -(-_MIN_SEQUENCE_CALLS // period))
        if not self.settings.literal_rules:
            pairs = list(zip(calls, calls[period:], strict=False))
            loose = any(then.reply.exact != now.reply.exact for then, now in pairs)
            if loose and period == 1 and not calls[-1].reply.fruitless and not calls[-1].reply.ended:
                laps += _LOOSE_EXTRA_LAPS
            laps *= max(call.patience * (1 + self.in_vain * call.doubtful) for call in calls[-period:])
        return laps * period

    def _in_window(self, calls: list[Call], period: int) -> bool:
        span = period if period > _LONGEST_IN_WINDOW else max(4, 3 * period)
        return calls[-1].turn - calls[-span:][0].turn < self.settings.window_turns

    def _spares(self, call: Call, length: int) -> bool:
        """One read repeated is first the re-read rule's, which only corrects. Later it is a cycle."""
        settings = self.settings
        if call.request.role is not Role.READ or call.reply.failed or not settings.detect_reread:
            return False
        if self._spared_read == call.identity:
            return False
        if length < self.needed(settings.call_repeats) + self.needed(settings.reread_times):
            return True
        self._spared_read = call.identity
        return False
