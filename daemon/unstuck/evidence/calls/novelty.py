"""Decides what is new about each call. Every rule rests on this one judgement."""

from array import array
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from unstuck_protocol import ToolResult

from ..seen import Seen, checksums, to_bytes
from ..words import results
from .again import LastResults
from .call import KEPT_LINES, NUMBER_MODULUS, CallSummary, Change, ResultSummary, Role, SeenCall
from .change import compare, same_answer
from .instruction import Instruction
from .numbered import Numbered
from .request import read_request, words_of
from .result import read_result
from .signs import Sign
from .waiting import Waiting

_RECENT_CALLS = 8
_KEPT_WORDS = 120
_REPORT_CHARS = 1000
# In a shorter result, a number that moves is the very thing that was asked for.
_SCREENFUL_BYTES = 1000
# No receipt for an edit is this long, so such an answer says something about the edit.
_VERDICT_BYTES = 400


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
        self._last_results = LastResults()
        self._numbered = Numbered()
        self._written = Seen(1024)
        self._written_names: deque[int] = deque(maxlen=64)
        self._families: deque[int] = deque(maxlen=_RECENT_CALLS)
        self.waiting = Waiting()

    def enter(self, report: ToolResult, step: int, turn: int, decision: float) -> SeenCall:
        output = report.result or ""
        self._count += 1
        request, asked = read_request(report.name, report.args)
        result, quiet, lines = read_result(request, asked, output, report.error)
        if report.digest:
            unseen = crc32(to_bytes(report.digest), result.gist)
            result = result._replace(exact=result.exact ^ unseen, gist=unseen, form=0, numbers=())
            result, quiet, lines = result._replace(empty=False, receipt=False), b"%x" % unseen, []
        result = self._without_counters(request, result)
        again = self._last_results.compare(request, result, quiet)
        if again.gist != result.gist:
            result = result._replace(gist=again.gist)
        if request.role is Role.READ and result.receipt and not result.empty and len(lines) == 1:
            request, lines = request._replace(role=Role.OTHER), []  # it works on a page, and shows none
        words = array("I", map(crc32, asked if len(asked) <= _KEPT_WORDS else ()))
        change = self._change(request, result, words)
        if decision and change is Change.NONE:  # one turn hardly makes the same call twice
            decision = 1.0
        new_target = self._has_new_target(request, change)
        if new_target and result.failed and not result.plain:
            result = result._replace(failed=False, missing=False)
        measured = self._measures(request, result, change)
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
        call.new_result |= again.counted_down or measured
        call.progressed = self._achieves(call) or call.new_result
        call.moved, call.new_target = again.moved, new_target
        call.rebuffed = result.failed or _gets_an_old_verdict(call)
        call.steps_on = call.acts and call.progressed and self._is_familiar(request)
        call.names_the_count = b"%d" % self.instruction.times in asked
        call.probes = self._probes(call, words, quiet)
        call.renumbered = self._numbered.repeats(call, asked, quiet)
        call.only_numbers_moved = again.only_numbers_moved and result.size >= _SCREENFUL_BYTES
        call.only_numbers_moved |= again.wanders and not call.new_result
        call.signs = self.waiting.signs(call, report.duration_s, self.instruction.waits) | self._signs(call)
        if again.other_ids and call.acts:
            call.signs |= Sign.OTHER_IDS
        return call

    def _is_familiar(self, request: CallSummary) -> bool:
        familiar = request.family in self._families
        self._families.append(request.family)
        return familiar and not request.only_notes

    def _probes(self, call: SeenCall, words: Sequence[int], quiet: bytes) -> bool:
        request = call.request
        if request.role is Role.WRITE and request.place_name:
            self._written_names.append(request.place_name)
        runs_it = (
            request.shell and request.role is Role.OTHER and not set(words).isdisjoint(self._written_names)
        )
        says_little = call.result.empty or call.result.receipt
        return runs_it and not says_little and results.PASSES.search(quiet[-_VERDICT_BYTES:]) is None

    def _has_new_target(self, request: CallSummary, change: Change) -> bool:
        if request.role is not Role.WRITE:
            return change in (Change.TARGET, Change.FRESH)
        return self._written.is_new(request.place) if request.has_place else change is Change.TARGET

    def _measures(self, request: CallSummary, result: ResultSummary, change: Change) -> bool:
        """A changed command that works, and names another timing, may be tuned for that timing."""
        if change is Change.NONE or result.fruitless or request.role is not Role.OTHER or not self._recent:
            return False
        last = self._recent[-1].result
        return last.gist == result.gist and last.timings != result.timings

    def _signs(self, call: SeenCall) -> Sign:
        request, result = call.request, call.result
        signs = Sign.EXPECTED_NO if self._surveys(call) else Sign.NONE
        quotes = request.role in (Role.READ, Role.SEARCH) or request.only_notes
        if (request.role is Role.MOVE and result.receipt) or (result.batch and not quotes):
            signs |= Sign.BATCH
        if request.times and call.moved and not result.fruitless:
            signs |= Sign.TIMED
        if result.failed and call.new_target:
            signs |= Sign.GUESSED_FAILURE if result.guessed else Sign.NEW_TARGET
        if (
            request.role is Role.READ
            and result.empty
            # The same request again has followed no cursor, whatever id its host puts on the result.
            and all(
                it.result.exact != result.exact and it.request.key != request.key
                for it in list(self._recent)[:-1]
            )
        ):
            signs |= Sign.NEW_CURSOR
        return signs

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
        if result.numbers and (result.failed or request.role is not Role.MOVE):  # a move changes a position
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


def _gets_an_old_verdict(call: SeenCall) -> bool:
    request, result = call.request, call.result
    another_file = call.new_target and request.has_place
    is_old = result.guessed and result.size >= _VERDICT_BYTES and not call.new_result
    return request.role is Role.WRITE and is_old and not another_file
