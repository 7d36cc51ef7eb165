"""One agent's conversation: tells its session what each request adds, and what the model answers."""

import time
from collections.abc import Callable, Iterable

import anyio.lowlevel

from unstuck import Corrected, Event, Stopped
from unstuck.for_clients import Input
from unstuck_protocol import (
    Channel,
    ContextCompacted,
    CorrectionLost,
    Prompt,
    Report,
    SessionClose,
    SessionCommand,
    SessionControl,
    StreamDelta,
    StreamEnd,
    ToolResult,
)

from ...formats.apis.messages import add_message
from ...formats.builder import ReportBuilder
from ...formats.fields import Record
from ...journal import RecordedSession
from .amendments import Amendment, Amendments
from .carried import CarriedAmendments
from .history import Answer, Entry, History
from .prompts import add_input, command_in, holds_correction

Verdict = Corrected | Stopped

# A loop that the proxy did not see happen is acted on only if at most so many responses have followed it.
_STALE_AFTER = 3
_WORDS = StreamDelta | StreamEnd


class Conversation:
    def __init__(
        self,
        session: RecordedSession,
        scope: str,
        amendments: Amendments,
        show: Callable[[list[Event]], None],
    ) -> None:
        self.scope = scope
        self.whereabouts = session.whereabouts
        self._session = session
        self._amendments = amendments
        self._show = show
        self._builder = ReportBuilder(session.name)
        # By these the next request is known. `head` stands for the last one, and `answer` for its response.
        self.head = self.opening = self.summary = self.response_id = self.model = ""
        self.answer: Answer | None = None
        self.has_new_call_ids = False
        self.idle_since = time.monotonic()
        # The response was cut. Until one is whole, the same request again is the client's retry.
        self.cuts: list[Corrected] = []
        self.stop: Stopped | None = None
        self._shown_stop: Stopped | None = None
        self.stopped_in_response = False
        # The correction that the model has yet to read.
        self.owed: Corrected | None = None
        self.folds_messages = self.is_hooked = False
        self._output: list[Record] = []
        self._carried = CarriedAmendments(amendments)
        self._host_corrected_in: int | None = None
        self._news: list[Event] = []

    @property
    def intervenes(self) -> bool:
        view = self._session.view
        return view.state == "watching" and not view.settings.watch_only

    async def catch_up(self, history: History, known: int) -> None:
        """Reports the entries from `known` on."""
        is_new, seen_live = not self.head, bool(self.answer or self.cuts or self.stopped_in_response)
        entries = history.entries
        # What a new conversation brings along has happened already, and may be in the journal.
        self._session.rehearsing = is_new
        if history.head != self.head:
            self.cuts, self.stopped_in_response = [], False
        self._follow_rewriting(history, known)
        if history.previous_response:
            self._report_answer(self._output, judge_words=False)
            seen_live = False
        duration_s = self._time_of_call(entries[known:])
        for index in range(known, len(entries)):
            entry = entries[index]
            messages = history.messages[entry.start : entry.stop]
            if entry.answer:
                self._settle(entries, index, is_new=is_new)
                if entry.answer.call_ids or not (seen_live and self._ended_run):
                    judge_words = not (seen_live or self._amendments.cut_in(entry))
                    self._report_answer(messages, judge_words=judge_words)
                seen_live, self._news = False, [] if is_new else self._news
                await anyio.lowlevel.checkpoint()
            elif index == known or not entry.block:
                after_results = entries[index - 1].has_results
                add_input(self._builder, messages[0], entry.block, after_results=after_results)
                self._report(self._builder.take(), duration_s)
            following = entries[index + 1].start if index + 1 < len(entries) else history.end
            if any(map(holds_correction, history.messages[entry.start + bool(entry.answer) : following])):
                self._host_corrected_in = self._session.view.epoch
        self._builder.end_turn()
        self._report(self._builder.take())
        self._leave_to_host()
        self._arrive(history, is_new=is_new)

    def _follow_rewriting(self, history: History, known: int) -> None:
        """The client dropped or shortened old messages, so what we changed there has a new place."""
        old = history.entries[:known]
        if not old or old[-1].after == self.head:
            return
        self._carried.refile(history.entries[: known + 1], self.head)
        if (summary := _last_summary(old)) not in ("", self.summary):
            self.summary = summary
            self._report([ContextCompacted(self._session.name)])

    def _time_of_call(self, added: list[Entry]) -> float | None:
        """A lone call ran between our last response and this request. Of several, we know only the sum."""
        is_lone = (
            self.answer and len(self.answer.call_ids) == 1 and not any(entry.answer for entry in added[1:])
        )
        return time.monotonic() - self.idle_since if is_lone else None

    def _settle(self, entries: list[Entry], index: int, *, is_new: bool) -> None:
        """A response follows a verdict in the history. Had the model been told?"""
        self._builder.end_turn()
        self._report(self._builder.take())
        self._leave_to_host()
        if given := self._amendments.correction_at(entries[index].before):
            if is_new and not self.owed:
                # It rested on facts that the history lacks. The agent's answer to it must still count.
                self._tell(Prompt(self._session.name, given.message or "", "host"))
            self.owed = None
        if not (self.owed or (self.stop and is_new)):
            return
        later = [entry for entry in entries[index:] if entry.answer][: _STALE_AFTER + 1]
        if self.owed and any(self._amendments.correction_at(entry.before) for entry in later):
            return
        if len(later) > _STALE_AFTER:
            name = self._session.name
            self._tell(SessionControl(name, "reset") if self.stop else CorrectionLost(name))
            self.owed = None

    def _leave_to_host(self) -> None:
        if self.owed and self._host_corrected_in == self._session.view.epoch:
            self.owed = self._host_corrected_in = None
            if not self._session.rehearsing:
                self._news += self._session.withdraw()

    def _arrive(self, history: History, *, is_new: bool) -> None:
        is_resent = self._amendments.correction_at(history.head) is not None
        correction = None if is_resent else self.owed
        if correction:
            self._amendments.file(history.head, Amendment(correction.message))
        elif not self.owed:
            self._amendments.remove(history.head)
        news: list[Event] = [event for event in self._news if not isinstance(event, Verdict)]
        if verdict := correction or (self.stop if self.stop is not self._shown_stop else None):
            news += self._session.record(verdict) if is_new else [verdict]
        self._session.rehearsing, self._shown_stop, self._news = False, self.stop, []
        self._show(news)
        self._carried.remember(history.entries)
        self.head, self.answer, self._output, self.response_id = history.head, None, [], ""
        self.summary = _last_summary(history.entries) or self.summary
        self.opening = self.opening or (history.entries[0].mark if history.entries else "")

    def _report_answer(self, messages: list[Record], *, judge_words: bool) -> None:
        for message in messages:
            add_message(self._builder, message)
        self._builder.end_response()
        reports = self._builder.take()
        self._report(each for each in reports if judge_words or not isinstance(each, _WORDS))

    def _report(self, reports: Iterable[Report], duration_s: float | None = None) -> None:
        for report in reports:
            if isinstance(report, ToolResult):
                report.duration_s = duration_s
            if isinstance(report, Prompt):
                command = command_in(report.text)
                self._news += self._tell(SessionCommand(report.session, command) if command else report)
            # What the model did before it could read the correction is no evidence against it.
            elif not (self.is_hooked or self.owed):
                self._news += self._tell(report)

    def _tell(self, message: Input) -> list[Event]:
        epoch = self._session.view.epoch
        events = self._session.handle(message, time.time())
        view = self._session.view
        if view.epoch != epoch or view.state == "off":
            self.owed = None
        for event in events:
            if isinstance(event, Corrected):
                self.owed = event
            elif isinstance(event, Stopped):
                self.stop, self.owed = event, None
        if view.state != "stopped":
            self.stop = None
        return events

    def correction_was(self, *, delivered: bool) -> None:
        if not delivered:
            self._amendments.remove(self.head)
            if self.owed:
                self._tell(CorrectionLost(self._session.name))
        self.owed = None

    def withhold_correction(self) -> None:
        """The model is asked again without it. The journal still follows what comes of the cut."""
        self._session.rehearsing = True
        self._tell(CorrectionLost(self._session.name))
        self._session.rehearsing = False

    def hear(self, channel: Channel, text: str) -> Verdict | None:
        """A piece of the response under way."""
        events = self._session.handle(StreamDelta(self._session.name, channel, text), time.time())
        return self._verdict(events) if events else None

    def hear_end(self) -> Verdict | None:
        """A loop that shows only in the last words is still worth asking again for."""
        return self._verdict(self._session.handle(StreamEnd(self._session.name), time.time()))

    def _verdict(self, events: list[Event]) -> Verdict | None:
        verdict: Verdict | None = None
        self._show(events)
        for event in events:
            if isinstance(event, Stopped):
                verdict = self.stop = self._shown_stop = event
                self.stopped_in_response = True
            elif isinstance(event, Corrected):
                verdict = event
                self.cuts.append(event)
        if verdict and verdict.abort:
            self._session.handle(StreamEnd(self._session.name), time.time())
        return verdict

    def answered(
        self, history: History, answer: Answer, reply: str, response_id: str, output: list[Record]
    ) -> None:
        self.answer, self.response_id, self._output = answer, response_id, output
        earlier = {each for entry in history.entries if entry.answer for each in entry.answer.call_ids}
        self.has_new_call_ids = any(answer.call_ids) and earlier.isdisjoint(answer.call_ids)
        if self._ended_run:
            # There may be no next request, and the journal wants to know how the run ended.
            self._output = []
            self._builder.begin_response()
            self._builder.say("text", reply)
            self._builder.infer_run_end()
            self._report(each for each in self._builder.take() if not isinstance(each, _WORDS))

    @property
    def _ended_run(self) -> bool:
        return self.answer is not None and not self.answer.call_ids

    def close(self) -> None:
        self._session.handle(SessionClose(self._session.name), time.time())


def _last_summary(entries: list[Entry]) -> str:
    return next((entry.mark for entry in reversed(entries) if entry.is_summary), "")
