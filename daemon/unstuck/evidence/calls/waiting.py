"""Tells waiting, in which time passes, from polling without a pause and from asking the dead."""

from .call import CallSummary, Change, Role, SeenCall
from .signs import Sign

# Pauses or polls that recur within this many calls make the calls between them part of one wait.
_REACH = 8
# How long a call must take to have slept, to have blocked on a job that it asks after,
# to be perhaps a wait that timed out, and to have blocked whatever it is.
_SLEPT_S, _BLOCKED_ON_JOB_S, _SLOW_S, _BLOCKED_S = 1, 5, 10, 30
# Polling repeats a call or two. An agent that tries more than that, and fails each time, is trying to work.
_OTHER_WORK_CALLS = 3


class _Beat:
    """Something that may recur among the calls."""

    def __init__(self) -> None:
        self._since = 2 * _REACH
        self._covers = 0

    def note(self, happens: bool) -> None:
        self._since += 1
        if happens:
            self._covers, self._since = _REACH if self.near else 1, 0

    @property
    def near(self) -> bool:
        return self._since <= _REACH

    @property
    def going(self) -> bool:
        return self._since < self._covers


class Waiting:
    def __init__(self) -> None:
        self._pauses, self._waits, self._life = _Beat(), _Beat(), _Beat()
        self._alive_key = 0
        self._refused: set[int] = set()

    def rested(self) -> None:
        """Time has passed between two runs."""
        self._pauses.note(True)

    def signs(self, call: SeenCall, duration_s: float | None, told_to_wait: bool) -> Sign:
        request, result = call.request, call.result
        # What a new edit, to-do list or subagent says of itself is not something waited for.
        starts = request.role is Role.DELEGATE or (request.role is Role.WRITE and not request.shell)
        starts &= not (request.pauses or request.polls)
        alive = result.alive and not starts
        alive |= result.throttled and (request.pauses or self._pauses.near)
        polls = request.polls or (told_to_wait and request.role in (Role.LOOK, Role.READ, Role.OTHER))
        repeat = call.change is Change.NONE
        paused = _paused(request, duration_s, alive, polls, repeat and not (result.failed or starts))
        over = result.ended and not alive
        self._pauses.note(paused)
        self._life.note(alive)
        self._waits.note(alive or paused or ((polls or request.pauses) and not over and not result.failed))
        if alive:
            self._alive_key = request.key
        refused = alive and result.failed and not polls
        if not result.failed:
            self._refused.clear()
        elif refused and len(self._refused) < _OTHER_WORK_CALLS:
            self._refused.add(request.key)

        signs = Sign.SLOW if repeat and (duration_s or 0) >= _SLOW_S else Sign.NONE
        if result.under_way and not starts:
            signs |= Sign.UNDER_WAY
        if over and result.listing and (polls or self._pauses.near):
            signs |= Sign.PAUSED_AND_FAILED if self._pauses.near else Sign.LISTING
        elif starts or not self._waits.going:
            return signs
        something_else_lives = self._life.near and self._alive_key != request.key
        if refused and len(self._refused) == _OTHER_WORK_CALLS and not self._pauses.near:
            return signs | Sign.FAILED_MEANWHILE
        if alive or not (over or result.failed) or something_else_lives:
            return signs | (Sign.PAUSED if self._pauses.near else Sign.POLLED)
        if self._pauses.near and not (over and result.listing):
            return signs | (Sign.PAUSED_AT_THE_END if over else Sign.PAUSED_AND_FAILED)
        return signs


def _paused(request: CallSummary, duration_s: float | None, alive: bool, polls: bool, again: bool) -> bool:
    """Where the host timed the call, that decides. Elsewhere the call is taken at its word."""
    if duration_s is None:
        return request.pauses or (request.awaits and alive)
    if request.pauses:
        return duration_s >= _SLEPT_S
    return duration_s >= _BLOCKED_ON_JOB_S if alive or polls else again and duration_s >= _BLOCKED_S
