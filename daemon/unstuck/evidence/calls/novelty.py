"""Decides what is new about each call. Every rule rests on this one judgement."""

from array import array
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from unstuck_protocol import ToolResult

from ..seen import Seen, checksums, to_bytes
from .call import KEPT_LINES, NUMBER_MODULUS, CallSummary, Change, ResultSummary, Role, SeenCall
from .change import compare, same_answer
from .instruction import Instruction
from .request import read_request, words_of
from .result import read_result
from .waiting import Waiting

_RECENT_CALLS = 8
_KEPT_WORDS = 120
_REPORT_CHARS = 1000
_PATIENCE_SURVEY = 10


class _Recent(NamedTuple):
    number: int
    request: CallSummary
    result: ResultSummary
    words: Sequence[int]  # none if the arguments are too long to compare


class Novelty:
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

    def enter(self, report: ToolResult, step: int, turn: int, decision: float) -> SeenCall:
        output = report.result or ""
        self._count += 1
        request, asked = read_request(report.name, report.args)
        result, lines = read_result(request, asked, output, bool(report.error))
        if report.digest:
            unseen = crc32(to_bytes(report.digest), result.gist)
            result = result._replace(exact=result.exact ^ unseen, gist=unseen, form=0, numbers=())
            result, lines = result._replace(empty=False, receipt=False), []
        result = self._without_counters(request, result)
        if request.role is Role.READ and result.receipt and not result.empty and len(lines) == 1:
            request, lines = request._replace(role=Role.OTHER), []  # it works on a page, and shows none
        words = array("I", map(crc32, asked if len(asked) <= _KEPT_WORDS else ()))
        change = self._change(request, result, words)
        if decision and change is Change.NONE:  # one turn hardly makes the same call twice
            decision = 1.0
        self._recent.append(_Recent(self._count, request, result, words))

        call = SeenCall(
            request, result, step, turn, decision, change, new_result=self._gists.is_new(result.gist)
        )
        if lines:
            self._judge_lines(call, lines)
        elif request.role is Role.IDLE or (request.role in (Role.SEARCH, Role.DELEGATE) and result.empty):
            call.new_result = False
        elif request.role is Role.DELEGATE and len(output) <= _REPORT_CHARS:
            # A model writes the report, so its wording varies even when its news does not.
            call.new_result &= self._reported.count_new(checksums(words_of(output))) > 0
        call.progressed = self._achieves(call) or call.new_result
        self._waiting.judge(call, self.instruction.waits)
        if self._surveys(call):
            call.surveys, call.doubtful, call.patience = True, True, _PATIENCE_SURVEY
        return call

    def _surveys(self, call: SeenCall) -> bool:
        request = call.request
        asked = self.instruction.expects_refusals
        if request.role is Role.SEARCH:
            asked |= request.place_name in self.instruction.words
            asked = asked and self._surveyed.is_new(request.place) and not call.result.failed
        return (
            asked
            and call.result.fruitless
            and call.change is not Change.NONE
            and request.role is not Role.WRITE
        )

    def _without_counters(self, request: CallSummary, result: ResultSummary) -> ResultSummary:
        """In a fruitless result, a number that climbs no faster than the calls are made only counts them."""
        if result.numbers:
            for earlier in reversed(self._recent):
                if earlier.result.form == result.form and len(earlier.result.numbers) == len(result.numbers):
                    pairs = zip(earlier.result.numbers, result.numbers, strict=True)
                    climb = max((now - then) % NUMBER_MODULUS for then, now in pairs)
                    calls = self._count - earlier.number
                    if climb == calls or (climb < calls and earlier.request.key == request.key):
                        return result._replace(gist=earlier.result.gist)
        return result

    def _change(self, request: CallSummary, result: ResultSummary, words: Sequence[int]) -> Change:
        if not self._keys.is_new(request.key):
            return Change.NONE
        peers = (it for it in self._recent if it.request.tool == request.tool)
        return compare(
            request, result, words, [it.words for it in peers if same_answer(request, result, it.result)]
        )

    def _judge_lines(self, call: SeenCall, lines: list[int]) -> None:
        """Another range or pattern brings news only if it shows lines that are new, beyond a heading."""
        new_lines = self._lines.count_new(lines)
        if call.change is not Change.NONE:
            call.new_result = new_lines > (len(lines) // 10 if call.request.role is Role.READ else 0)
        call.lines = array("I", sorted(lines)[:KEPT_LINES])

    def _achieves(self, call: SeenCall) -> bool:
        """Did a call with a familiar result still do, or rule out, something new?"""
        role = call.request.role
        if role is Role.READ:
            return self._places.is_new(call.request.place) and not call.result.failed
        if call.result.failed or call.change is Change.NONE or role in (Role.IDLE, Role.SEARCH):
            return False
        if call.change is not Change.TWEAK or role is Role.WRITE:
            return True
        return not (call.request.shell or role in (Role.LOOK, Role.DELEGATE))
