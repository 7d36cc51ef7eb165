"""Launches the command, ends it when it must, and decides what follows each exit.

Invariants:
- Nothing is launched after a stop, a backstop or a signal.
- The command as typed runs again only for `--restart` and `--every`, or if it has provably done nothing.
- After a fault of ours the command runs on unread, bounded by the time limits alone.
"""

import math
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from unstuck.for_clients import (
    MARKER,
    MAX_TEXT_CHARS,
    Config,
    EndRounds,
    Timeout,
    describe_fault,
    diagnose,
    passes,
    spoken,
    why_final,
)
from unstuck_protocol.events import Corrected, Detection, Event, GaveUp, Notice, Onset, Retry, Round, Stopped
from unstuck_protocol.reports import RunEnd
from unstuck_protocol.requests import Capabilities, RoundsStart

from ...formats.streams.translator import MAIN
from .backstops import Backstops
from .last_words import LastWords
from .launcher import Exited, Interrupted, Launcher, Output
from .outcome import FAILED, STOPPED, Launch, Outcome, interrupted_by, stopped_by
from .pending_cut import PendingCut
from .plan import Plan
from .watch import Watch

RETRY_MESSAGE = f"{MARKER} The last request failed with a passing error. Carry on from where you were."
_CANNOT_RETRY = "The error may pass, but the command cannot be resumed: see --resume-with and --restart."
_BY_PROXY = "unstuck_stopped"
_POLL_S = 0.1
# By then a whole response has come, with its usage.
_FEW_STEPS = 5
_ROUND_TEXT = "Do the task that I gave you once more, and say how things stand."


class Supervisor:
    def __init__(
        self,
        plan: Plan,
        config: Config,
        launcher: Launcher,
        tell: Callable[[Event], None],
        live_since: float | None = None,
    ) -> None:
        self._plan = plan
        self._launcher = launcher
        self._now = launcher.now
        self._tell = tell
        self.watch = Watch(plan, config, tell, live_since)
        self._session = self.watch.session
        self._zone = config.zone
        self._backstops = Backstops(plan, self._now())
        self._last_words = LastWords()
        self._noticed: set[str] = set()
        self._blind = False
        self._ended_by_us = False
        # Those that were made: a backstop or a signal may come in the wait before one.
        self.retries = 0

    def run(self) -> Outcome:
        step: Launch | Outcome = Launch(self._plan.argv)
        if self._plan.every_s:
            prompt = (self._plan.prompt or "").strip()
            text = prompt if 0 < len(prompt) <= MAX_TEXT_CHARS else _ROUND_TEXT
            events = self.watch.handle(RoundsStart(MAIN, text, self._plan.every_s), self._now())
            step = Launch(self._plan.argv, _round_message(events))
        while isinstance(step, Launch):
            step = self._attempt(step)
        if step.stop:
            with self._failing_open():
                self.watch.handle(EndRounds("stopped", "The run was stopped."), self._now())
        self._launcher.print_answer(f"unstuck stopped the agent: {step.stop.summary}" if step.stop else None)
        if step.stop:
            stopped = Stopped(*self._session.view.stamp, step.stop, step.stop.in_response)
            recorded = step.from_inside or self._session.view.state == "stopped"
            self._tell_own(stopped, recorded=recorded)
        return step

    def _tell_own(self, event: Stopped | GaveUp, *, recorded: bool = False) -> None:
        """For what we decided without the session."""
        for each in [event] if recorded else self._session.record(event):
            self._tell(each)

    def _attempt(self, launch: Launch) -> Launch | Outcome:
        if isinstance(news := self._launcher.wait(self._now()), Interrupted):
            return interrupted_by(news.signal)
        try:
            self._launcher.start(launch.argv, resumed=launch.resumed)
        except OSError as error:
            self._notice(f"Cannot start {launch.argv[0]}: {error.strerror}.")
            status = 127 if isinstance(error, FileNotFoundError) else 126
            return stopped_by(launch.corrects) or Outcome(status)
        self.watch.launched(launch.message)
        self._last_words = LastWords()
        status, halt = self._follow()
        if halt := halt or self._stopped_inside():
            return self._in_place_of_correction(halt)
        with self._failing_open():
            if not self._blind:
                return self._after_exit(launch, status)
        return Outcome(status)

    def _follow(self) -> tuple[int, Outcome | None]:
        """The command's status, and the outcome if a signal or a backstop ended it."""
        launcher, backstops = self._launcher, self._backstops
        halt: Outcome | None = None
        self._ended_by_us = False
        backstops.heard(self._now())
        while True:
            polls = self.watch.polls and not self._blind
            deadline = min(
                backstops.deadline, self.watch.cut_at, self._now() + _POLL_S if polls else math.inf
            )
            news = launcher.wait(math.inf if self._ended_by_us else deadline)
            if isinstance(news, Exited):
                return news.status, halt
            if isinstance(news, Interrupted):
                halt, self._ended_by_us = halt or interrupted_by(news.signal), True
                launcher.end(signal.SIGTERM if news.signal == signal.SIGPIPE else news.signal)
            elif news:
                self._read(news)
            if polls:
                with self._failing_open():
                    self.watch.poll(self._now())
            if not self._ended_by_us:
                # Work that is finished is not failed for what it has cost.
                tokens = 0 if self.watch.last_end else self.watch.tokens
                halt = stopped_by(backstops.passed(self._now(), self.watch.steps, tokens))
                if halt or self._now() >= self.watch.cut_at:
                    self._ended_by_us = True
                    launcher.end(signal.SIGTERM)

    def _read(self, output: Output) -> None:
        self._backstops.heard(self._now())
        self._last_words.add(output.data, stderr=output.stderr)
        if output.stderr or self._blind:
            return
        with self._failing_open():
            self.watch.read(output.data, self._now())
        reader = self.watch.reader
        if reader.unknown_records >= 10 and not reader.translator:
            self._notice_once("The command prints JSON lines in an unknown format; they are not checked.")
        if reader.oversized_lines:
            self._notice_once("A line of the output was too long to check.")
        stream, limited = reader.translator, self._plan.max_tokens < math.inf
        if (
            limited
            and stream
            and not (stream.token_caveat or self.watch.tokens)
            and self.watch.steps > _FEW_STEPS
        ):
            self._notice_once("The command has reported no tokens so far, so --max-tokens cannot hold.")

    def _stopped_inside(self) -> Outcome | None:
        if (stop := self._launcher.inner_stop()) is None:
            return None
        whereabouts = self._session.whereabouts
        whereabouts.host, whereabouts.session = stop.host, stop.session
        return Outcome(STOPPED, Detection(stop.kind, stop.reason, Onset(self.watch.steps)), from_inside=True)

    def _in_place_of_correction(self, halt: Outcome) -> Outcome:
        """A correction that was still to be sent leaves the journal."""
        if self.watch.cut and isinstance(self.watch.cut.event, Corrected):
            for complaint in self._session.withdraw():
                self._tell(complaint)
        return halt

    def _too_costly(self) -> Outcome | None:
        return stopped_by(self._backstops.too_costly(self.watch.tokens, self.watch.steps))

    def _after_exit(self, launch: Launch, status: int) -> Launch | Outcome:
        watch = self.watch
        watch.exited(self._now())
        if watch.cut:
            return self._carry_out(watch.cut, status)
        if halt := stopped_by(self._backstops.too_many(watch.steps)):
            return halt
        end = watch.last_end or self._unreported_end(status)
        if _BY_PROXY in (end.error or ""):
            stop = Detection("proxy", "unstuck's proxy refused to go on.", Onset(watch.steps))
            return Outcome(STOPPED, stop, from_inside=True)
        if not end.failed and (status or end.interrupted):
            if launch.corrects and not (watch.last_end or watch.heard_model):
                self._notice(f"The agent could not be resumed: the command exited with {status}.")
                return Outcome(STOPPED, launch.corrects)
            reason = f"The command exited with {status}." if status else "The round was interrupted."
            watch.handle(EndRounds("error" if status else "interrupted", reason), self._now())
            return Outcome(status)
        return self._end_run(launch, end, status or (FAILED if end.failed else 0))

    def _unreported_end(self, status: int) -> RunEnd:
        settings, structured = self._session.view.settings, self.watch.reader.translator is not None
        error = self._last_words.provider_error(settings, stderr_only=structured) if status else None
        return RunEnd(MAIN, error=error)

    def _end_run(self, launch: Launch, end: RunEnd, status: int) -> Launch | Outcome:
        watch, session, now = self.watch, self._session, self._now()
        can_retry = watch.can_resume or self._plan.restart
        events: list[Event] = []
        if session.view.in_rounds or (end.failed and can_retry):
            session.handle(Capabilities(retry=can_retry), now)
            events = watch.handle(end, now)
            session.handle(Capabilities(), now)
        if watch.cut:
            return self._carry_out(watch.cut, status)
        for event in events:
            if isinstance(event, Retry):
                return self._sleep(now + event.delay_s, asked_for=False) or self._retry(launch)
        if end.failed and not (session.view.in_rounds or any(isinstance(event, GaveUp) for event in events)):
            self._give_up(end, can_retry=can_retry)
        return self._next_round(status)

    def _give_up(self, end: RunEnd, *, can_retry: bool) -> None:
        view = self._session.view
        failure = diagnose(end.error or "", end.status, view.settings, self._now(), self._zone)
        hindrance = "Retries are switched off." if can_retry else _CANNOT_RETRY
        reason = hindrance if passes(failure, view.settings) else why_final(failure)
        self._tell_own(GaveUp(*view.stamp, failure.error_class, 1, failure.retry_after_s, reason))

    def _next_round(self, status: int) -> Launch | Outcome:
        due = self._session.deadline
        if due is None or not self._session.view.in_rounds:
            return Outcome(status)
        self._launcher.print_answer()
        self._notice(f"Waiting {spoken(due - self._now())} for the next round.")
        if halt := self._sleep(due, asked_for=True):
            return halt
        message = _round_message(self.watch.handle(Timeout.DEADLINE, max(due, self._now())))
        return self._again(message) if message else Outcome(status)

    def _carry_out(self, cut: PendingCut, status: int) -> Launch | Outcome:
        detected, event = cut.detected, cut.event
        if cut.finished and not (status and self._ended_by_us) and not self._plan.every_s:
            if detected:
                for each in (replace(detected, action="notify"), *self._session.withdraw()):
                    self._tell(each)
            return Outcome(status)
        if detected:
            self._tell(detected)
        if isinstance(event, Stopped):
            return Outcome(STOPPED, event.detection)
        self._backstops.heard(self._now())
        if halt := stopped_by(self._backstops.passed(self._now(), self.watch.steps, self.watch.tokens)):
            return self._in_place_of_correction(halt)
        message = event.message
        if cut.session != self.watch.reader.main:
            message += " The repeating was a subagent's, which has been ended."
        argv = self._plan.resume(self.watch.reader.translator, message)
        corrects = event.detection if isinstance(event, Corrected) else None
        if argv is None:
            if corrects:
                self._notice("The command cannot be resumed with a correction: see --resume-with.")
            return stopped_by(corrects) or Outcome(status)
        self._tell(replace(event, message=message))
        return Launch(argv, message, resumed=True, corrects=corrects)

    def _retry(self, failed: Launch) -> Launch:
        """A prompt that got no answer may not have been saved, so it is sent again."""
        self.retries += 1
        if not self.watch.heard_model and (failed.resumed or self._plan.forgets_unanswered):
            return failed
        return self._again(RETRY_MESSAGE)

    def _again(self, message: str) -> Launch:
        argv = self._plan.resume(self.watch.reader.translator, message)
        return Launch(argv or self._plan.argv, message, resumed=argv is not None)

    def _sleep(self, until: float, *, asked_for: bool) -> Outcome | None:
        """A wait that a backstop would cut short is not begun."""
        if halt := self._too_costly():
            return halt
        if limit := self._backstops.forbids_wait(self._now(), until, self.watch.steps, asked_for=asked_for):
            return stopped_by(limit)
        while self._now() < until:
            if isinstance(news := self._launcher.wait(until), Interrupted):
                return interrupted_by(news.signal)
        return None

    @contextmanager
    def _failing_open(self) -> Iterator[None]:
        try:
            yield
        except Exception as fault:
            self._blind, self.watch.cut = True, None
            self._notice(f"A fault in unstuck ({describe_fault(fault)}); the command goes on unguarded.")

    def _notice(self, message: str) -> None:
        self._tell(Notice(*self._session.view.stamp, message))

    def _notice_once(self, message: str) -> None:
        if message not in self._noticed:
            self._noticed.add(message)
            self._notice(message)


def _round_message(events: list[Event]) -> str | None:
    return next((event.message for event in events if isinstance(event, Round)), None)
