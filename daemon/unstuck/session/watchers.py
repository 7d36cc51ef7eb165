"""Feeds one session's reports to the three families of rules, and counts its steps."""

from collections import Counter
from collections.abc import Callable

from unstuck_protocol import Channel, Detection, Event, RunEnd, Settings, ToolResult
from unstuck_protocol.reports import ResponseId

from ..evidence.calls.request import call_key
from ..evidence.text.amounts import Amounts, read_amounts
from ..rules.call_watch import CallWatch
from ..rules.run_watch import RunWatch
from ..rules.stream_watch import ChannelWatch
from .intake import Intake

_MAX_REMEMBERED_CALLS = 512


class Watchers:
    def __init__(
        self,
        settings: Settings,
        on_response: Callable[[], None],
        on_stream_loop: Callable[[Detection], list[Event]],
    ) -> None:
        self._on_response = on_response
        self._on_stream_loop = on_stream_loop
        self.intake = Intake(self._start_response, self._read_block)
        self.step = 0
        self.progressed = True
        # None marks a channel that has had its detection in this response.
        self._channels: dict[Channel, ChannelWatch | None] = {}
        self._calls_of_run: Counter[int] = Counter()
        self._excused: Counter[int] = Counter()
        self._turns_of_run = self._excused_turns = 0
        # The response has been counted as a step, and its `stream/end` may still come.
        self._left_early = False
        self._in_run = False
        self.renew(settings)

    def renew(self, settings: Settings) -> None:
        """Starts afresh, remembering nothing."""
        self._settings, self._amounts = settings, Amounts()
        self._calls = CallWatch(settings)
        self.runs = RunWatch(settings)
        self._channels.clear()
        self._in_run = False

    def forget(self) -> None:
        self._calls.forget()
        self.runs.forget()

    def listen(self, listening: bool) -> None:
        if not listening:
            self.leave_response()
        self.intake.listening = listening

    def prompt(self, text: str, *, continued: bool) -> None:
        self.intake.reopen()
        if not continued:
            self._amounts = read_amounts(text)
            self._calls.instruction(text)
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
        found = [watch.finish(rest) for channel, rest in self._drain() if (watch := self._watch(channel))]
        self._channels.clear()
        if not self._left_early:
            self.step += 1
        self._left_early = False
        return next(filter(None, found), None)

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
        key = call_key(report.name, report.args)
        if len(self._calls_of_run) < _MAX_REMEMBERED_CALLS or key in self._calls_of_run:
            self._calls_of_run[key] += 1
        excused = 0 < self._calls_of_run[key] <= self._excused[key]
        detection = self._calls.call(report, step, excused)
        self.progressed = self._calls.progressed
        self._enter_run()
        self.runs.acted(report.name, report.args, self.progressed)
        return detection

    def end_turn(self) -> Detection | None:
        self.leave_response()
        self._turns_of_run += 1
        detection = self._calls.turn_end() if self.intake.listening else None
        return detection if self._turns_of_run > self._excused_turns else None

    def compacted(self) -> Detection | None:
        return self._calls.compacted() if self.intake.listening else None

    def end_run(self, report: RunEnd, *, counts: bool) -> Detection | None:
        self._enter_run()
        self._in_run = False
        return self.runs.end(report) if counts and self.intake.listening else None

    def _enter_run(self) -> None:
        """Hosts need not report prompts."""
        if not self._in_run:
            self.runs.start(max(self.step - 1, 0), True)
            self._in_run = True

    def _start_response(self) -> None:
        self.leave_response()
        self._left_early = False
        self._enter_run()
        self._on_response()

    def _drain(self) -> list[tuple[Channel, str]]:
        rests = self.intake.drain()
        for channel, rest in rests:
            self._note(channel, rest)
        self.runs.response_ended()
        return rests

    def _watch(self, channel: Channel) -> ChannelWatch | None:
        if channel not in self._channels:
            self._channels[channel] = ChannelWatch(self._settings, channel, self.step, self._amounts)
        return self._channels[channel]

    def _note(self, channel: Channel, block: str) -> None:
        if channel != "tool_args":
            self._calls.said(channel, block, self.step)
        if channel == "text":
            self.runs.said(block)

    def _read_block(self, channel: Channel, block: str) -> list[Event] | None:
        watch = self._channels.get(channel) or self._watch(channel)
        if watch is None:
            return []
        self._note(channel, block)
        if detection := watch.feed(block):
            self._channels[channel] = None
            return self._on_stream_loop(detection)
        return None
