"""Feeds one session's reports to the three families of rules, and counts its steps."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from unstuck_protocol import Channel, Detection, Event, RunEnd, Settings, ToolResult
from unstuck_protocol.reports import ResponseId

from ..evidence.calls.instruction import Instruction, read_instruction
from ..evidence.calls.request import call_key
from ..evidence.runs.exchange import Exchange
from ..evidence.text.amounts import Amounts, read_amounts
from ..rules.call_watch import CallWatch
from ..rules.run_watch import RunWatch
from ..rules.stream_watch import ChannelWatch
from .allowances import Allowances
from .batch import Batch
from .intake import Intake
from .messages import CUT_MARK
from .offer import Offer, without_marker

_MAX_REMEMBERED_CALLS = 512
# A gap this long between two runs does for a sleep between two polls.
_REST_S = 10
# A model that loops on the mark itself must not go unread.
_MAX_CUT_MARKS = 5


class Watchers:
    def __init__(
        self,
        settings: Settings,
        on_response: Callable[[], None],
        on_stream_loop: Callable[[Detection], list[Event]],
        on_answer: Callable[[], None],
    ) -> None:
        self._on_answer = on_answer
        self._on_response = on_response
        self._on_stream_loop = on_stream_loop
        self.intake = Intake(self._start_response, self._read_block)
        self.allowances = Allowances(settings)
        self.offer: Offer | None = None
        self._batch = Batch()
        self._amounts, self._instruction = Amounts(), Instruction()
        self.step = 0
        self.progressed = True
        self.exchange = Exchange()
        # None marks a channel that has had its detection in this response.
        self._channels: dict[Channel, ChannelWatch | None] = {}
        # How much of each channel was read before its watch last began.
        self._passed_chars: Counter[Channel] = Counter()
        self._cut_marks = 0
        self._exempt_in_turn = self._exempt_in_run = self._judged_in_run = False
        self._calls_of_run: Counter[int] = Counter()
        self._excused: Counter[int] = Counter()
        self._turns_of_run = self._excused_turns = 0
        # The response has been counted as a step, and its `stream/end` may still come.
        self._left_early = False
        self._in_run = False
        self.renew(settings)

    def renew(self, settings: Settings) -> None:
        """Starts afresh, remembering only what the instruction asked for, and what is allowed."""
        self._settings = self.allowances.settings = settings
        self._calls = CallWatch(settings)
        self._calls.instruction(self._instruction)
        self.runs = RunWatch(settings, self.exchange)
        self._channels.clear()
        self._in_run = False

    def forget(self) -> None:
        self._calls.forget()
        self.runs.forget()

    def await_hearing(self) -> None:
        """The model has been corrected, and what it has already chosen to do is no evidence."""
        self.forget()
        self._batch.corrected()

    def listen(self, listening: bool) -> None:
        if not listening:
            self.leave_response()
        self.intake.listening = listening

    def prompt(self, text: str, *, continued: bool) -> None:
        self.intake.reopen()
        self._batch.prompted()
        if not continued:
            self._amounts, self._instruction = read_amounts(text), read_instruction(text)
            self._calls.instruction(self._instruction)
        self.runs.start(self.step, continued)
        self._in_run = True
        self.step += 1

    def begin_attempt(self, *, redoes_last: bool) -> None:
        """A retry, restart or round may make the last attempt's turns again without that being a repeat."""
        self._excused = self._calls_of_run if redoes_last else Counter()
        self._calls_of_run = Counter()
        self._excused_turns, self._turns_of_run = self._turns_of_run if redoes_last else 0, 0

    def end_response(self, response: ResponseId | None) -> Detection | None:
        if response is not None and self.intake.under_way and self.intake.response not in (response, None):
            return None
        self.intake.reopen()
        if not (self.intake.under_way or self._left_early):  # a response with no deltas
            self._batch.response_started()
        self._batch.response_ended(cut=self._left_early)
        rests = [(channel, rest) for channel, rest in self._drain() if not self._was_cut(channel, rest)]
        found = [watch.finish(rest) for channel, rest in rests if (watch := self._watch(channel))]
        self._channels.clear()
        if not self._left_early:
            self.step += 1
        self._left_early = False
        return next(filter(None, map(self._screen_text, filter(None, found))), None)

    def leave_response(self) -> None:
        """Something else followed the response with no `stream/end`, so it is too late to judge it."""
        if self.intake.under_way:
            self._drain()
            self._channels.clear()
            self.step += 1
            self._left_early = True

    def tool_result(self, report: ToolResult) -> Detection | None:
        self.leave_response()
        step, self.step = self.step, self.step + 1
        if not self.intake.listening:
            return None
        unheard = self._batch.called()
        marked: list[str] = []
        args = without_marker(report.args, marked)
        if marked:
            report = replace(report, args=args)
            if self.offer and not unheard and any(map(self.offer.answered_by, marked)):
                self._on_answer()
        exempt = self.allowances.exempts(report.name, args)
        key = call_key(report.name, args)
        if len(self._calls_of_run) < _MAX_REMEMBERED_CALLS or key in self._calls_of_run:
            self._calls_of_run[key] += 1
        excused = 0 < self._calls_of_run[key] <= self._excused[key]
        detection = self._calls.call(report, step, excused or exempt or unheard)
        self.progressed = self._calls.progressed
        self._enter_run()
        if self.progressed or not exempt:
            self.runs.acted(key, self.progressed)
        if exempt:
            self._exempt_in_turn = self._exempt_in_run = True
            return None
        self._judged_in_run = True
        if unheard:
            self.forget()
            return None
        self.allowances.note(self._calls.latest, report, detected=detection is not None)
        return self._screen(detection)

    def end_turn(self) -> Detection | None:
        self.leave_response()
        self._turns_of_run += 1
        detection = self._calls.turn_end() if self.intake.listening else None
        excused = self._turns_of_run <= self._excused_turns or self._batch.unheard or self._exempt_in_turn
        self._exempt_in_turn = False
        self._batch.shows_turns = True
        self._batch.close()
        return None if excused else self._screen(detection)

    def rested(self, seconds: float) -> None:
        self.runs.rested_s = seconds
        if seconds >= _REST_S:
            self._calls.rested()

    def compacted(self) -> Detection | None:
        self._batch.close()
        return self._screen(self._calls.compacted()) if self.intake.listening else None

    def end_run(self, report: RunEnd, *, counts: bool) -> Detection | None:
        self._enter_run()
        self._in_run = False
        self._batch.close()
        if (
            self.offer
            and report.outcome
            and not report.interrupted
            and self.offer.answered_by(report.outcome)
        ):
            self._on_answer()
        if report.actions:
            listed = [replace(it, args=without_marker(it.args, [])) for it in report.actions]
            kept = [it for it in listed if not self.allowances.exempts(it.name, it.args)]
            self._exempt_in_run |= len(kept) < len(listed)
            self._judged_in_run |= bool(kept)
            report = replace(report, actions=kept)
        all_exempt = self._exempt_in_run and not (self._judged_in_run or report.failed)
        self._exempt_in_run = self._judged_in_run = False
        return (
            self._screen(self.runs.end(report))
            if counts and self.intake.listening and not all_exempt
            else None
        )

    def _screen(self, detection: Detection | None) -> Detection | None:
        return detection and self.allowances.screen(detection, self.step - 1)

    def _screen_text(self, detection: Detection) -> Detection | None:
        onset = detection.onset
        assert onset.channel
        passed = self._passed_chars[onset.channel]
        chars = self._passed_chars[onset.channel] = passed + detection.chars
        return self._screen(
            replace(detection, onset=replace(onset, offset=passed + onset.offset), chars=chars)
        )

    def _enter_run(self) -> None:
        """Hosts need not report prompts."""
        if not self._in_run:
            self.runs.start(max(self.step - 1, 0), True)
            self._in_run = True

    def _start_response(self) -> None:
        self.leave_response()
        self._left_early = False
        self._passed_chars.clear()
        self._cut_marks = 0
        self._batch.response_started()
        self._enter_run()
        self._on_response()

    def _drain(self) -> list[tuple[Channel, str]]:
        rests = self.intake.drain()
        for channel, rest in rests:
            self._note(channel, rest, last=True)
        self.runs.response_ended()
        return rests

    def _watch(self, channel: Channel) -> ChannelWatch | None:
        if channel not in self._channels:
            self._channels[channel] = ChannelWatch(self._settings, channel, self.step, self._amounts)
        return self._channels[channel]

    def _note(self, channel: Channel, block: str, *, last: bool = False) -> None:
        if self.offer and channel != "thinking" and self.offer.hears(channel, block, last=last):
            self._on_answer()
        if channel == "tool_args":
            self._batch.shows_turns = True
        else:
            self._calls.said(channel, block, self.step)
        if channel == "text":
            self.runs.said(block)

    def _was_cut(self, channel: Channel, block: str) -> bool:
        """If the proxy has dealt with a loop here, what came before is no evidence."""
        if CUT_MARK not in block or self._cut_marks >= _MAX_CUT_MARKS or not (watch := self._watch(channel)):
            return False
        self._cut_marks += 1
        self._passed_chars[channel] += watch.chars + len(block)
        del self._channels[channel]
        return True

    def _read_block(self, channel: Channel, block: str) -> list[Event] | None:
        watch = self._channels.get(channel) or self._watch(channel)
        if watch is None:
            return []
        self._note(channel, block)
        if self._was_cut(channel, block) or not (found := watch.feed(block)):
            return None
        # A short reply may still wait for its block to fill. This channel's rest depends on the deltas' size.
        rests = [(it, "" if it == channel else rest) for it, rest in self.intake.held() if it != "thinking"]
        if self.offer and any(self.offer.would_hear(*each) for each in rests):
            self._on_answer()
        if detection := self._screen_text(found):
            self._channels[channel] = None
            return self._on_stream_loop(detection)
        del self._channels[channel]
        return None
