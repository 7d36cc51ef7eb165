"""A standing instruction, sent again each time its round ends."""

from collections.abc import Callable
from dataclasses import dataclass

from unstuck_protocol import Classification, Event, Notice, Round, RoundsCompare, RoundsStopped, Settings
from unstuck_protocol.events import RoundsCause, Stamp
from unstuck_protocol.requests import RoundsStatus

from ..durations import spoken
from ..evidence.gist import Wording, clearly_same
from ..refusal import InvalidInput
from .retry import passes, why_final

MAX_TEXT_CHARS = 4000
MAX_PAUSE_S = 7 * 24 * 3600
_WAIT_AFTER_ERROR_S = 30.0
_SLOWEST_S = 3600.0


@dataclass
class _Loop:
    text: str
    pause_s: float
    started: float
    # When the next round may start; None while one is out.
    due: float | None
    wait_s: float
    number: int = 0
    last_said: Wording | None = None


class Rounds:
    def __init__(self, stamp: Callable[[], Stamp]) -> None:
        self._stamp = stamp
        self._loop: _Loop | None = None
        # A round that the host holds in its queue is out, but another turn may run before it.
        self._overtaken = False
        self._begun = False
        self.question: RoundsCompare | None = None

    @property
    def active(self) -> bool:
        return self._loop is not None

    @property
    def due(self) -> float | None:
        return self._loop.due if self._loop else None

    @property
    def running(self) -> bool:
        """Whether the run under way is a round."""
        return self._loop is not None and self._loop.due is None and not self.question and not self._overtaken

    def status(self) -> RoundsStatus | None:
        loop = self._loop
        return RoundsStatus(loop.number, loop.text, loop.pause_s) if loop else None

    def repeats_by_design(self, settings: Settings) -> bool:
        return self._loop is not None and (self._loop.pause_s > 0 or not settings.rounds_compare)

    def start(self, text: str, pause_s: float, now: float) -> None:
        text = text.strip()
        if not 0 < len(text) <= MAX_TEXT_CHARS:
            raise InvalidInput(f"text: expected 1 to {MAX_TEXT_CHARS:,} characters, got {len(text):,}")
        if not 0 <= pause_s <= MAX_PAUSE_S:
            raise InvalidInput(f"pause_s: expected 0 to {MAX_PAUSE_S} seconds (7 days), got {pause_s:g}")
        self._loop = _Loop(text, pause_s, started=now, due=now, wait_s=pause_s)
        self.question = None

    def stop(self, cause: RoundsCause, reason: str) -> list[Event]:
        loop, self._loop, self.question = self._loop, None, None
        return [RoundsStopped(*self._stamp(), loop.number, reason, cause)] if loop else []

    def send_if_due(self, settings: Settings, now: float) -> list[Event]:
        loop = self._loop
        if loop is None or loop.due is None or now < loop.due:
            return []
        if reason := _past_limit(loop, settings, now):
            return self.stop("limit", reason)
        loop.number += 1
        loop.due = None
        self._overtaken = self._begun = False
        return [Round(*self._stamp(), loop.number, f"[loop, round {loop.number}] {loop.text}")]

    def prompted(self, text: str, *, by_unstuck: bool) -> None:
        if self._loop is None or self._begun:
            return
        self._begun = f"[loop, round {self._loop.number}]" in text
        self._overtaken = not self._begun and (self._overtaken or not by_unstuck)

    def saw_work(self) -> None:
        """A host need not report the round's prompt."""
        self._begun = self._begun or not self._overtaken

    def turn_is_over(self) -> None:
        self._overtaken = False

    def failed(self, failure: Classification, settings: Settings, now: float) -> list[Event]:
        assert self._loop
        if not passes(failure, settings):
            return self.stop("error", why_final(failure))
        wait_s = max(self._loop.wait_s, _WAIT_AFTER_ERROR_S, failure.retry_after_s or 0.0)
        return self._schedule(wait_s, settings, now, f"Round {self._loop.number} failed")

    def ended(self, said: Wording, settings: Settings, now: float, *, ask_host: bool) -> list[Event]:
        loop = self._loop
        assert loop
        before, loop.last_said = loop.last_said, said
        if before is None or not settings.rounds_compare:
            return self.compared(False, settings, now)
        same = clearly_same(before, said)
        if ask_host and not same:
            self.question = RoundsCompare(self._stamp()[0], loop.number)
            return []
        return self.compared(same, settings, now)

    def compared(self, same: bool, settings: Settings, now: float) -> list[Event]:
        loop, self.question = self._loop, None
        assert loop
        if not same:
            loop.wait_s = loop.pause_s
            return self._schedule(loop.wait_s, settings, now)
        news = f"Round {loop.number} said the same as the round before"
        if not (settings.rounds_slow_down and loop.pause_s):
            return self.stop("same", f"{news}.")
        loop.wait_s = min(loop.wait_s * 2, max(loop.pause_s, _SLOWEST_S))
        return self._schedule(loop.wait_s, settings, now, news)

    def _schedule(self, wait_s: float, settings: Settings, now: float, news: str = "") -> list[Event]:
        assert self._loop
        if reason := _past_limit(self._loop, settings, now + wait_s):
            return self.stop("limit", reason)
        self._loop.due = now + wait_s
        return [Notice(*self._stamp(), f"{news}; the next starts in {spoken(wait_s)}.")] if news else []


def _past_limit(loop: _Loop, settings: Settings, next_start: float) -> str | None:
    if 0 < settings.rounds_max <= loop.number:
        return f"The limit of {settings.rounds_max} rounds is reached."
    if 0 < settings.rounds_max_s <= next_start - loop.started:
        return f"No further round fits in the limit of {spoken(settings.rounds_max_s)}."
    return None
