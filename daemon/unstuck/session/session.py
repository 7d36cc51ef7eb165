"""One agent's session: the loop guard, retries, rounds and checkpoints, kept from fighting each other.

It does no I/O and reads no clock. `handle` is the one way in: a message and the Unix time. Events come out,
and `question`, `deadline`, `view` and `status` can be read.

Invariants:
- After a stop nothing is sent to the model, until a new epoch, `allow` or `off` clears it.
- Repeats count towards a stop only if the model chose them after it got the correction.
- Rounds, retries and re-orientation wait until a correction has reached the model.
- The interrupted run that follows our own abort is not the person interrupting.
- While `question` is set, the caller holds this session's reports back and owes an answer.
"""

import math
from collections.abc import Mapping
from typing import Any, get_args

from msgspec import structs

from unstuck_protocol import (
    Classification,
    Settings,
    Status,
    Stopped,
    StreamEnd,
    ToolResult,
    TurnEnd,
    requests,
)
from unstuck_protocol.events import (
    Checkpoint,
    Corrected,
    Detection,
    Event,
    Notice,
    Reorient,
    Replied,
    Retry,
    Round,
)
from unstuck_protocol.reports import ContextCompacted, CorrectionLost, Prompt, Report, RunEnd, StreamDelta
from unstuck_protocol.requests import Capabilities, CompareAnswer, ControlAction, PolicyAnswer, Question

from ..evidence.gist import Wording
from ..refusal import InvalidInput
from ..settings.values import Config, check_settings, resolve_settings
from ..unattended.checkpoints import Checkpoints, reorient_message
from ..unattended.retry import Retries, diagnose
from ..unattended.rounds import Rounds
from .commands import read_allow, read_command
from .delivery import Delivery
from .door import Allow, EndRounds, Input, SubagentLooped, Timeout, View
from .loop_guard import LoopGuard
from .messages import prompt_hash
from .policy import Overrides


class Session:
    def __init__(
        self,
        name: str,
        config: Config | None = None,
        host: Capabilities | None = None,
        overrides: Overrides | None = None,
    ) -> None:
        self.name = name
        self._config = config or Config()
        self._own_settings: dict[str, Any] = {}
        self._settings = self._resolved()
        self._guard = LoopGuard(
            name, self._settings, overrides or Overrides(), self._response_started, self._stream_looped
        )
        self._guard.host = host or Capabilities()
        # Deltas may go straight in here, since one more call would double their cost.
        self.intake = self._guard.watchers.intake
        self._retries = Retries(self._guard.stamp)
        self._rounds = Rounds(self._guard.stamp)
        self._checkpoints = Checkpoints()
        self._running = False
        self._run_counts = True
        self._ignore_next_run = False
        self._last_prompt: int | None = None
        self._delivery = Delivery()
        self._run_ended_at: float | None = None

    @property
    def question(self) -> Question | None:
        return self._guard.question or self._rounds.question

    @property
    def deadline(self) -> float | None:
        """When `Timeout.DEADLINE` is next due."""
        if self._running or self.question or not self._rounds.active:
            return None
        if self._delivery.unsent:
            return None if math.isinf(self._delivery.assumed_sent_at) else self._delivery.assumed_sent_at
        return self._rounds.due

    @property
    def view(self) -> View:
        guard, watchers = self._guard, self._guard.watchers
        steps = watchers.step + self.intake.under_way
        customised = bool(self._own_settings or guard.paused_by or watchers.allowances.allowed)
        rest = watchers.progressed, self._rounds.active, self._retries.due, customised
        return View(guard.stamp(), guard.state, guard.epoch, self._settings, steps, *rest)

    def handle(self, message: Input, now: float) -> list[Event]:
        """A request that is refused raises `InvalidInput`, and changes nothing."""
        if isinstance(message, StreamDelta):
            self._run_ended_at = None
            return self.intake.delta(message.channel, message.text, message.response)
        if isinstance(message, Report):
            return self._guard.with_news(self._report(message, now))
        match message:
            case Timeout.DEADLINE:
                return self._tick(now)
            case PolicyAnswer() | CompareAnswer() | Timeout.ANSWER:
                return self._answer(message, now)
            case Timeout.IDLE:
                self._guard.shed_evidence()
            case Capabilities():
                self._guard.host = message
            case Config():
                self._config = message
                return self._configure({})
            case SubagentLooped():
                self._run_ended_at = None
                allowances = self._guard.watchers.allowances
                return self._decide(allowances.screen(message.detection, 0, of_subagent=True))
            case EndRounds():
                return self._rounds.stop(message.cause, message.reason)
            case _:
                return self._request(message, now)
        return []

    def _request(self, request: Input, now: float) -> list[Event]:
        match request:
            case requests.SessionConfigure():
                return self._configure(request.settings or {})
            case requests.SessionControl():
                return self._control(request.action, request.source)
            case requests.SessionCommand():
                meant, reply = read_command(request.text)
                events = self._request(meant, now)
                replied = Replied(*self._guard.stamp(), reply(self.status(), events))
                return [*(event for event in events if not isinstance(event, Notice)), replied]
            case Allow():
                return self._guard.allow(save=request.save)
            case requests.RoundsStart():
                if self._guard.state == "stopped":
                    raise InvalidInput("the session is stopped: give a new instruction, or reset it, first")
                self._rounds.start(request.text, request.pause_s or 0.0, now)
                return self._tick(now)
            case requests.RoundsStop():
                return self._rounds.stop("request", "Stopped on request.")
            case requests.CheckpointRecord():
                fields = requests.CheckpointFields(request.level, request.scope, request.state, request.next)
                return [Checkpoint(*self._guard.stamp(), *structs.astuple(self._checkpoints.record(fields)))]
        return []

    def _report(self, report: Report, now: float) -> list[Event]:
        watchers = self._guard.watchers
        if self._run_ended_at is not None:
            watchers.rested(now - self._run_ended_at)
        self._run_ended_at = now if isinstance(report, RunEnd) else None
        match report:
            case Prompt():
                return self._prompt(report)
            case StreamEnd():
                return self._decide(watchers.end_response(report.response))
            case ToolResult():
                self._delivery.called()
                self._rounds.saw_work()
                self._retries.clear()
                return self._decide(self._guard.tool_result(report))
            case TurnEnd():
                self._checkpoints.count_decision()
                return self._decide(watchers.end_turn()) + self._reorient_if_due()
            case ContextCompacted():
                return self._decide(watchers.compacted())
            case RunEnd():
                return self._end_run(report, now) + self._tick(now)
            case CorrectionLost():
                self._delivery.went_on()
                self._run_counts = True
                return self._follow_verdict(self._guard.take_back_correction(bool(report.unreachable)))
        return []

    def _tick(self, now: float) -> list[Event]:
        if self.deadline is None or now < self.deadline:
            return []
        self._delivery.went_on()
        # A round that is still out was waiting for a correction that the host never reported.
        events = self._rounds.compared(False, self._settings, now) if self._rounds.running else []
        events += self._rounds.send_if_due(self._settings, now)
        if events and isinstance(events[-1], Round):
            self._guard.watchers.begin_attempt(redoes_last=self._rounds.repeats_by_design(self._settings))
        return events

    def _answer(self, answer: Input, now: float) -> list[Event]:
        if self._guard.question:
            action = answer.action if isinstance(answer, PolicyAnswer) else None
            return self._follow_verdict(self._guard.answer(action))
        same = isinstance(answer, CompareAnswer) and answer.same
        return self._rounds.compared(same, self._settings, now) if self._rounds.question else []

    def _control(self, action: ControlAction, source: str | None = None) -> list[Event]:
        match action:
            case "on" | "off":
                return self._guard.switch(action == "on")
            case "reset":
                return self._guard.reset()
            case "allow":
                return self._guard.allow(save=False)
            case "pause" | "resume":
                self._guard.hold(source or "", action == "pause")
            case "ignore-next-run":
                self._ignore_next_run = True
            case _:
                raise InvalidInput(f"action: expected one of {', '.join(get_args(ControlAction))}")
        return []

    def _configure(self, changes: Mapping[str, Any]) -> list[Event]:
        own = self._own_settings | check_settings(changes)
        self._own_settings = {key: value for key, value in own.items() if value is not None}
        before, self._settings = self._settings, self._resolved()
        return self._guard.apply(self._settings) if self._settings != before else []

    def _resolved(self) -> Settings:
        return resolve_settings(self._config.defaults, self._config.values, self._own_settings)

    def status(self) -> Status:
        guard = self._guard
        return Status(
            self.name,
            guard.state,
            guard.epoch,
            guard.corrections,
            sorted(guard.paused_by),
            guard.last_detection,
            self._rounds.status(),
            self._checkpoints.status(self._settings.intervals, enabled=self._wants_checkpoints),
            structs.asdict(self._settings),
            list(self._config.warnings),
            guard.total_corrections,
            guard.total_stops,
        )

    def _prompt(self, report: Prompt) -> list[Event]:
        allow = read_allow(report.text) if report.origin != "host" else None
        allowed = self._guard.allow(save=allow.save) if allow else []
        own = allow is not None or report.text in self._guard.own_messages
        retried = self._retries.due is not None and prompt_hash(report.text) == self._last_prompt
        injected = own or retried or report.origin == "host"
        self._last_prompt = prompt_hash(report.text)
        if not injected:
            self._checkpoints.restart()
        epoch = self._guard.epoch
        events = self._guard.prompt(report, own=own, injected=injected)
        if self._guard.epoch != epoch:
            self._retries.clear()
            self._delivery.went_on()
        self._rounds.prompted(report.text, by_unstuck=own or retried)
        # A message that steers a run under way, a retry and a round belong to an attempt that has begun.
        if not (self._running or self._rounds.running) or self._ignore_next_run:
            self._guard.watchers.begin_attempt(redoes_last=self._ignore_next_run)
            self._run_counts, self._ignore_next_run = not self._ignore_next_run, False
        self._running = True
        self._delivery.prompted()
        return allowed + events

    def _response_started(self) -> None:
        self._running = True
        self._delivery.went_on()
        self._rounds.saw_work()

    def _stream_looped(self, detection: Detection) -> list[Event]:
        return self._guard.with_news(self._follow_verdict(self._guard.decide(detection, streaming=True)))

    def _decide(self, detection: Detection | None) -> list[Event]:
        return self._follow_verdict(self._guard.decide(detection, streaming=False)) if detection else []

    def _follow_verdict(self, events: list[Event]) -> list[Event]:
        match events:
            case [_, Stopped()]:
                self._retries.clear()
                self._delivery.went_on()
                return events + self._rounds.stop("stopped", "The loop guard stopped the run.")
            case [_, Corrected(abort=abort)]:
                ended_at = None if abort else self._run_ended_at
                self._delivery.corrected(abort=abort, run_ended_at=ended_at)
                self._run_counts = ended_at is not None
        return events

    @property
    def _wants_checkpoints(self) -> bool:
        wanted = self._settings.checkpoints
        return bool(self._guard.host.checkpoint_tool) if wanted is None else wanted

    def _reorient_if_due(self) -> list[Event]:
        held_back = self._delivery.holds_turn() or self.question or self._guard.state == "stopped"
        if (
            held_back
            or not self._wants_checkpoints
            or not self._checkpoints.take_due(self._settings.intervals)
        ):
            return []
        message = reorient_message(self._config.questions, has_tool=bool(self._guard.host.checkpoint_tool))
        return [Reorient(*self._guard.stamp(), message)]

    def _end_run(self, report: RunEnd, now: float) -> list[Event]:
        watchers = self._guard.watchers
        watchers.leave_response()
        if not self._running and self._ignore_next_run:
            self._run_counts = self._ignore_next_run = False
        counts, self._run_counts = self._run_counts, True
        error, zone = report.error or "", self._config.zone
        failure = diagnose(error, report.status, self._settings, now, zone) if report.failed else None
        continues = self._delivery.continues_run(report, now)
        # The correction may have been reported before the end of the run that we cut.
        self._running = continues and self._running and not self._delivery.unsent
        if continues or self._guard.state == "stopped":
            counts = counts and not (continues or report.interrupted)
            return self._decide(watchers.end_run(report, counts=counts))
        events = self._retry(failure, now)
        if events and isinstance(events[0], Retry):
            self._running, self._run_counts = True, counts
            watchers.begin_attempt(redoes_last=True)
            return events
        if self._rounds.running:
            said = watchers.runs.outcome(report)
            # Rounds have their own check for sameness. It cannot judge silence, so the guard does.
            counts = counts and not (said.key or failure or self._rounds.repeats_by_design(self._settings))
            events += self._end_round(report, said, failure, now)
        self._rounds.turn_is_over()
        counts = counts and not report.interrupted and not self.question
        return events + self._decide(watchers.end_run(report, counts=counts))

    def _retry(self, failure: Classification | None, now: float) -> list[Event]:
        if failure and self._guard.host.retry and self._settings.retry:
            return [self._retries.failed(failure, self._settings, now)]
        self._retries.clear()
        return []

    def _end_round(
        self, report: RunEnd, said: Wording, failure: Classification | None, now: float
    ) -> list[Event]:
        if report.interrupted:
            return self._rounds.stop("interrupted", "The round was interrupted.")
        if failure:
            return self._rounds.failed(failure, self._settings, now)
        return self._rounds.ended(said, self._settings, now, ask_host=bool(self._guard.host.rounds_compare))
