"""The rules that read tool calls and turns."""

from collections import deque

import msgspec

from unstuck_protocol import Channel, Detection, Onset, Settings


def call_key(name: str, args: object) -> int:
    """A hash of a call, good for equality within this process."""
    try:
        return hash((name, msgspec.json.encode(args, order="sorted")))
    except (TypeError, ValueError, RecursionError):
        return hash(name)


class CallWatch:
    def __init__(self, settings: Settings) -> None:
        self.progressed = True
        self._calls: deque[tuple[int, int]] = deque(maxlen=9)

    def said(self, channel: Channel, block: str, step: int) -> None:
        return None

    def call(
        self, name: str, args: object, result: str, error: bool, step: int, excused: bool = False
    ) -> Detection | None:
        key = hash((call_key(name, args), result))
        self.progressed = all(key != seen for seen, _ in self._calls)
        if excused and not self.progressed:
            return None
        self._calls.append((key, step))
        for period, length in ((1, 4), (2, 6), (3, 9)):
            calls = list(self._calls)[-length:]
            if len(calls) == length and all(
                a[0] == b[0] for a, b in zip(calls, calls[period:], strict=False)
            ):
                self.forget()
                reason = f"The same calls ran {length // period} times with nothing new in the results."
                return Detection("call_cycle", reason, Onset(calls[0][1]))
        return None

    def turn_end(self, step: int) -> Detection | None:
        return None

    def compacted(self, step: int) -> Detection | None:
        return None

    def forget(self) -> None:
        self._calls.clear()
