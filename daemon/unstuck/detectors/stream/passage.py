"""The passage rule: long stretches of text come back word for word."""

from unstuck_protocol import Settings

from .block import Block, Shape
from .cycles import Cycle
from .limits import Finding, Limits
from .windows import Window


def judge_passage(cycle: Cycle, block: Block, limits: Limits) -> Finding | None:
    """Anything new between the copies ends a cycle, so a growing chain never gets here."""
    settings = limits.settings
    last_copy = settings.window_words * settings.matched_windows * limits.scale
    if limits.is_work:
        last_copy = max(last_copy, cycle.period * limits.caution)
    copies = cycle.span / cycle.period
    if cycle.span < (settings.repeats - 1) * cycle.period + last_copy:
        return None
    chars = block.end - cycle.offset
    if limits.asked_for_copies(copies, chars):
        return None
    if block.shape() is Shape.NUMBERS and limits.allows_data(block, cycle.span, chars):
        return None
    reason = (
        f"A passage of about {round(cycle.period)} words appeared {int(copies + 0.9)} times in a row"
        " with nothing new in between."
    )
    return Finding("passage", reason, cycle.offset)


class LiteralPassages:
    """`matched_windows` separate passages of `window_words` words each appear `repeats` times."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._offsets: list[int] = []
        self._free_from = 0

    def add(self, window: Window) -> Finding | None:
        settings = self._settings
        just_reached = window.appearances >= settings.repeats and window.counted_end == window.end
        if not just_reached or window.end < self._free_from or window.offset in self._offsets:
            return None
        self._offsets.append(window.offset)
        self._free_from = window.end + settings.window_words
        if len(self._offsets) < settings.matched_windows:
            return None
        passages = "A passage" if len(self._offsets) == 1 else f"Each of {len(self._offsets)} passages"
        reason = f"{passages} of {settings.window_words} words appeared {settings.repeats} times."
        return Finding("passage", reason, min(self._offsets))
