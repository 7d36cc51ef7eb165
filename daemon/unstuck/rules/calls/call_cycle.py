from ...evidence.calls.call import Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ...evidence.calls.signs import Excuse, Sign
from ..examples import Example, shell, word
from ..rule import Answer, Claim, Threshold
from . import CallRule

_MIN_SEQUENCE_CALLS = 6
# Longer cycles cannot fit three times into the default window, so for them one lap has to.
_LONGEST_IN_WINDOW = 3
# Good results that match only once timings and ids are set aside may be a measurement being repeated.
_LOOSE_EXTRA_LAPS = 2


class CallCycle(CallRule):
    """One call ran {call_repeats} times in a row, or a sequence of up to {cycle_max_calls} calls ran
    {cycle_repeats} times, with the same results."""

    kind, rank = "call_cycle", 11
    catches = Example("A build that fails alike", lambda n: shell("make", "Error 2"))
    leaves = Example("The same call with fresh output", lambda n: shell("make", f"built {word(n)}"))
    call_repeats = Threshold(4)  # a try, a retry and a check are ordinary
    cycle_repeats = Threshold(3)
    cycle_max_calls = Threshold(8, ge=1, le=16)

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        for period, (length, onset) in recent.cycles.items():
            calls = list(recent.calls)[-length:]
            excuse = _best_excuse(calls[-period:])
            if length >= self._calls_needed(calls, period, excuse) and self._in_window(calls, period):
                if period > 1:
                    tools = ", ".join(list(dict.fromkeys(it.request.tool for it in calls[-period:]))[:3])
                    what = f"The same sequence of {period} calls ({tools}) ran {length // period} times"
                else:
                    what = f"The same {call.request.tool} call ran {length} times in a row"
                return self.found(f"{what} with nothing new in the results.", onset, excuse)
            if length >= 2 * period + _LONGEST_IN_WINDOW * (period == 1):
                break  # its multiples are the same cycle
        return Claim() if recent.cyclic else None

    def _calls_needed(self, calls: list[SeenCall], period: int, excuse: Excuse | None) -> float:
        if period == 1:
            laps = self.needed(self.call_repeats, least=3)
        else:
            laps = max(self.needed(self.cycle_repeats), -(-_MIN_SEQUENCE_CALLS // period))
        if excuse is None and not self.settings.literal_rules:
            pairs = list(zip(calls, calls[period:], strict=False))
            loose = any(then.result.exact != now.result.exact for then, now in pairs)
            if loose and period == 1 and not calls[-1].result.fruitless and not calls[-1].result.ended:
                laps += _LOOSE_EXTRA_LAPS
        return laps * period * self.room(excuse)

    def _in_window(self, calls: list[SeenCall], period: int) -> bool:
        span = period if period > _LONGEST_IN_WINDOW else max(4, 3 * period)
        return calls[-1].turn - calls[-span:][0].turn < self.settings.window_turns


def _best_excuse(lap: list[SeenCall]) -> Excuse | None:
    """A longer lap that also writes is work, and a slow build in it is no wait."""
    writes = len(lap) > 2 and any(it.request.role is Role.WRITE and not it.request.only_notes for it in lap)
    excuses = [it.excuse for it in lap if it.excuse and not (writes and it.excuse.sign is Sign.SLOW)]
    return max(excuses, key=lambda excuse: (not excuse.stops, excuse.room), default=None)
