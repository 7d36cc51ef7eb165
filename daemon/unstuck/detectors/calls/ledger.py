"""Decides what is new about each call. Every rule rests on this one judgement."""

from collections import deque
from typing import NamedTuple

from .call import KEPT_LINES, NUMBER_MODULUS, Call, Change, Reply, Request, Role
from .reply import read_reply
from .request import read_request, words_of
from .seen import Seen, checksums

_RECENT_CALLS = 8
_KEPT_WORDS = 120
_ALIKE = 0.4
# A sleep, or a sign of life, makes the next few calls part of the same wait.
_WAIT_REACH = 3

_PATIENCE_ENDED = 2
_PATIENCE_MOVE = 3
_PATIENCE_RETRY = 4


class _Recent(NamedTuple):
    index: int
    request: Request
    reply: Reply
    words: tuple[int, ...]
    new_words: tuple[int, ...]


class Ledger:
    def __init__(self) -> None:
        self._keys = Seen(1024)
        self._gists = Seen(1024)
        self._places = Seen(1024)
        self._words = Seen(4096)
        self._lines = Seen(16384)
        self._recent: deque[_Recent] = deque(maxlen=_RECENT_CALLS)
        self._count = 0
        self._last_wait = -_WAIT_REACH - 1

    def enter(
        self, name: str, args: object, result: str, error: bool, step: int, turn: int, decision: float
    ) -> Call:
        self._count += 1
        request, asked = read_request(name, args)
        reply, lines = read_reply(request, asked, result, error)
        reply = self._without_counters(request, reply)
        words = checksums(asked)[:_KEPT_WORDS]
        new_words = [word for word in words if not self._words.add(word)]
        change = Change.NONE if self._keys.add(request.key) else self._change(request, words, new_words)
        self._recent.append(_Recent(self._count, request, reply, tuple(words), tuple(new_words)))

        call = Call(request, reply, step, turn, decision, change, new_result=not self._gists.add(reply.gist))
        if lines:
            self._judge_lines(call, lines)
        elif request.role is Role.DELEGATE and call.new_result and len(result) < 1000:
            call.new_result = 0 in self._words.add_all(checksums(words_of(result)))
        elif request.role is Role.IDLE or (request.role is Role.SEARCH and reply.empty):
            call.new_result = False
        call.progressed = self._achieves(call) or call.new_result
        self._judge_waiting(call)
        return call

    def _without_counters(self, request: Request, reply: Reply) -> Reply:
        """In a fruitless reply, a number that climbs no faster than the calls are made only counts them."""
        if reply.numbers:
            for earlier in reversed(self._recent):
                if earlier.reply.form == reply.form and len(earlier.reply.numbers) == len(reply.numbers):
                    pairs = zip(earlier.reply.numbers, reply.numbers, strict=True)
                    climb = max((now - then) % NUMBER_MODULUS for then, now in pairs)
                    if earlier.request.key == request.key and climb <= self._count - earlier.index:
                        return reply._replace(gist=earlier.reply.gist)
        return reply

    def _change(self, request: Request, words: list[int], new_words: list[int]) -> Change:
        mine = set(words)
        change = Change.FRESH
        for earlier in reversed(self._recent):
            theirs = set(earlier.words)
            if earlier.request.tool != request.tool:
                continue
            dropped, added = theirs - mine, mine - theirs
            if dropped and added and (added <= set(new_words) and len(added) <= 3):
                return Change.TARGET if change is Change.FRESH else change
            if len(mine & theirs) >= _ALIKE * len(mine | theirs):
                if not dropped or not added:
                    return Change.TWEAK
                if request.role in (Role.LOOK, Role.DELEGATE) and change is Change.FRESH:
                    change = Change.TWEAK
        return change

    def _judge_lines(self, call: Call, lines: list[int]) -> None:
        """Another range or pattern brings news only if it shows lines that are new, beyond a heading."""
        counts = self._lines.add_all(lines)
        slack = len(lines) // 10 if call.request.role is Role.READ else 0
        if call.change is not Change.NONE:
            call.new_result = counts.count(0) > slack
        call.worn = counts.count(0) + counts.count(1) <= 2 * slack
        call.lines = tuple(sorted(lines)[:KEPT_LINES])

    def _achieves(self, call: Call) -> bool:
        """Did a call with a familiar result still do, or rule out, something new?"""
        role = call.request.role
        if role is Role.READ:
            return not self._places.add(call.request.place) and not call.reply.failed
        if call.reply.failed or call.change is Change.NONE or role in (Role.IDLE, Role.SEARCH):
            return False
        if call.change is not Change.TWEAK or role is Role.WRITE:
            return True
        return not (call.request.shell or role in (Role.LOOK, Role.DELEGATE))

    def _judge_waiting(self, call: Call) -> None:
        request, reply = call.request, call.reply
        over = reply.ended and not reply.alive
        if request.pauses or (not reply.failed and (reply.alive or (request.polls and not over))):
            self._last_wait = self._count
        if self._count - self._last_wait > _WAIT_REACH:
            if reply.alive:
                call.patience = _PATIENCE_RETRY
            elif request.role is Role.MOVE and reply.receipt:
                call.patience = _PATIENCE_MOVE
        elif over:
            call.patience = _PATIENCE_ENDED if self._paused() else 1
        elif reply.failed and not (reply.alive and self._paused()):
            call.patience = _PATIENCE_RETRY
        else:
            call.waiting = True

    def _paused(self) -> bool:
        return any(self._count - it.index <= _WAIT_REACH and it.request.pauses for it in self._recent)
