"""Decides what is new about each call. Every rule rests on this one judgement."""

from array import array
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from unstuck_protocol import ToolResult

from .call import KEPT_LINES, NUMBER_MODULUS, Call, Change, Reply, Request, Role
from .change import compare, same_answer
from .instruction import Instruction
from .reply import read_reply
from .request import read_request, words_of
from .seen import Seen, checksums, to_bytes
from .waiting import Waiting

_RECENT_CALLS = 8
_KEPT_WORDS = 120
_REPORT_CHARS = 1000
_PATIENCE_SURVEY = 10


class _Recent(NamedTuple):
    number: int
    request: Request
    reply: Reply
    words: Sequence[int]  # none if the arguments are too long to compare


class Ledger:
    def __init__(self) -> None:
        self.instruction = Instruction()
        self._keys = Seen(1024)
        self._gists = Seen(1024)
        self._places = Seen(1024)
        self._surveyed = Seen(256)
        self._reported = Seen(2048)
        self._lines = Seen(16384)
        self._recent: deque[_Recent] = deque(maxlen=_RECENT_CALLS)
        self._count = 0
        self._waiting = Waiting()

    def enter(self, report: ToolResult, step: int, turn: int, decision: float) -> Call:
        result = report.result or ""
        self._count += 1
        request, asked = read_request(report.name, report.args)
        reply, lines = read_reply(request, asked, result, bool(report.error))
        if report.digest:
            unseen = crc32(to_bytes(report.digest), reply.gist)
            reply = reply._replace(exact=reply.exact ^ unseen, gist=unseen, form=0, numbers=())
            reply, lines = reply._replace(empty=False, receipt=False), []
        reply = self._without_counters(request, reply)
        if request.role is Role.READ and reply.receipt and not reply.empty and len(lines) == 1:
            request, lines = request._replace(role=Role.OTHER), []  # it works on a page, and shows none
        words = array("I", map(crc32, asked if len(asked) <= _KEPT_WORDS else ()))
        change = self._change(request, reply, words)
        if decision and change is Change.NONE:  # one turn hardly makes the same call twice
            decision = 1.0
        self._recent.append(_Recent(self._count, request, reply, words))

        call = Call(request, reply, step, turn, decision, change, new_result=self._gists.is_new(reply.gist))
        if lines:
            self._judge_lines(call, lines)
        elif request.role is Role.IDLE or (request.role in (Role.SEARCH, Role.DELEGATE) and reply.empty):
            call.new_result = False
        elif request.role is Role.DELEGATE and len(result) <= _REPORT_CHARS:
            # A model writes the report, so its wording varies even when its news does not.
            call.new_result &= self._reported.count_new(checksums(words_of(result))) > 0
        call.progressed = self._achieves(call) or call.new_result
        self._waiting.judge(call, self.instruction.waits)
        if self._surveys(call):
            call.surveys, call.doubtful, call.patience = True, True, _PATIENCE_SURVEY
        return call

    def _surveys(self, call: Call) -> bool:
        request = call.request
        asked = self.instruction.expects_refusals
        if request.role is Role.SEARCH:
            asked |= request.place_name in self.instruction.words
            asked = asked and self._surveyed.is_new(request.place) and not call.reply.failed
        return (
            asked
            and call.reply.fruitless
            and call.change is not Change.NONE
            and request.role is not Role.WRITE
        )

    def _without_counters(self, request: Request, reply: Reply) -> Reply:
        """In a fruitless reply, a number that climbs no faster than the calls are made only counts them."""
        if reply.numbers:
            for earlier in reversed(self._recent):
                if earlier.reply.form == reply.form and len(earlier.reply.numbers) == len(reply.numbers):
                    pairs = zip(earlier.reply.numbers, reply.numbers, strict=True)
                    climb = max((now - then) % NUMBER_MODULUS for then, now in pairs)
                    calls = self._count - earlier.number
                    if climb == calls or (climb < calls and earlier.request.key == request.key):
                        return reply._replace(gist=earlier.reply.gist)
        return reply

    def _change(self, request: Request, reply: Reply, words: Sequence[int]) -> Change:
        if not self._keys.is_new(request.key):
            return Change.NONE
        peers = (it for it in self._recent if it.request.tool == request.tool)
        return compare(
            request, reply, words, [it.words for it in peers if same_answer(request, reply, it.reply)]
        )

    def _judge_lines(self, call: Call, lines: list[int]) -> None:
        """Another range or pattern brings news only if it shows lines that are new, beyond a heading."""
        new_lines = self._lines.count_new(lines)
        if call.change is not Change.NONE:
            call.new_result = new_lines > (len(lines) // 10 if call.request.role is Role.READ else 0)
        call.lines = array("I", sorted(lines)[:KEPT_LINES])

    def _achieves(self, call: Call) -> bool:
        """Did a call with a familiar result still do, or rule out, something new?"""
        role = call.request.role
        if role is Role.READ:
            return self._places.is_new(call.request.place) and not call.reply.failed
        if call.reply.failed or call.change is Change.NONE or role in (Role.IDLE, Role.SEARCH):
            return False
        if call.change is not Change.TWEAK or role is Role.WRITE:
            return True
        return not (call.request.shell or role in (Role.LOOK, Role.DELEGATE))
