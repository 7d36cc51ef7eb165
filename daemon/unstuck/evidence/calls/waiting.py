"""Tells waiting on something alive from asking the dead, or retrying with a pause."""

from .call import Role, SeenCall

# Sleeps or signs of life that recur within this many calls make the calls between them part of one wait.
_REACH = 8
_LONG_AGO = -2 * _REACH

_PATIENCE_ENDED = 2
_PATIENCE_LISTING = _PATIENCE_MOVE = 3
_PATIENCE_RETRY = 4


class Waiting:
    def __init__(self) -> None:
        self._count = 0
        self._last_sign = self._last_pause = self._last_alive = _LONG_AGO
        self._alive_key = 0
        self._until = 0

    def judge(self, call: SeenCall, told_to_wait: bool) -> None:
        """Sets the call's `waiting`, `patience` and `doubtful`."""
        self._count += 1
        request, result = call.request, call.result
        # What a new edit, to-do list or subagent says of itself is not something waited for.
        starts = request.role is Role.DELEGATE or (request.role is Role.WRITE and not request.shell)
        alive = result.alive and (request.pauses or request.polls or not starts)
        alive |= result.throttled and (request.pauses or self._near(self._last_pause))
        polls = request.polls or (told_to_wait and request.role in (Role.LOOK, Role.READ, Role.OTHER))
        over = result.ended and not alive
        if alive:
            self._last_alive, self._alive_key = self._count, request.key
        if request.pauses:
            self._last_pause = self._count
        if alive or request.pauses or (polls and not over and not result.failed):
            self._until = self._count + (_REACH if self._near(self._last_sign) else 1)
            self._last_sign = self._count

        if self._count >= self._until:
            if (request.role is Role.MOVE and result.receipt) or (
                request.role is Role.OTHER and result.batch
            ):
                call.patience, call.doubtful = _PATIENCE_MOVE, True
        elif alive or not (over or result.failed) or self._something_else_lives(call):
            call.waiting = True
        elif self._near(self._last_pause):
            call.patience = _PATIENCE_ENDED if over else _PATIENCE_RETRY
            call.doubtful = not over
        if over and result.listing and (polls or self._near(self._last_pause)):
            call.patience, call.doubtful = max(call.patience, _PATIENCE_LISTING), True

    def _something_else_lives(self, call: SeenCall) -> bool:
        return self._near(self._last_alive) and self._alive_key != call.request.key

    def _near(self, count: int) -> bool:
        return self._count - count <= _REACH
