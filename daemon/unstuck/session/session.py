"""One agent's session: the loop guard, retries, rounds and checkpoints, kept from fighting each other.

It does no I/O and reads no clock. Reports and the Unix time go in; events, a question for the host
and the next deadline come out.

Invariants:
- After a stop nothing is sent to the model, until a new epoch or `off` clears it.
- Rounds, retries and re-orientation wait until a correction has reached the model.
- The interrupted run that follows our own abort is not the person interrupting.
- While `question` is set, the caller holds this session's reports back and owes an `answer`.
"""

import math
from collections.abc import Mapping
from typing import Any, get_args

import msgspec

from unstuck_protocol import (
    Capabilities,
    Checkpoint,
    Classification,
    ContextCompacted,
    Corrected,
    Detection,
    Event,
    Prompt,
    Reorient,
    Report,
    Retry,
    Round,
    RunEnd,
    Status,
    Stopped,
    StreamDelta,
    StreamEnd,
    ToolResult,
    TurnEnd,
)
from unstuck_protocol.requests import CheckpointFields, CompareAnswer, ControlAction, PolicyAnswer, Question

from ..evidence.gist import Wording
from ..refusal import InvalidInput
from ..settings.files import Config
from ..settings.values import check_settings, resolve_settings
from ..unattended.checkpoints import Checkpoints, reorient_message
from ..unattended.retry import Retries, diagnose
from ..unattended.rounds import Rounds
from .delivery import Delivery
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
        self.own_settings: dict[str, Any] = {}
        self.settings = resolve_settings(self._config.values)
        self.guard = LoopGuard(
            name, self.settings, overrides or Overrides(), self._response_started, self._stream_looped
        )
        self.guard.host = host or Capabilities()
        self.retries = Retries(self.guard.stamp)
        self.rounds = Rounds(self.guard.stamp)
        self._checkpoints = Checkpoints()
        self._running = False
        self._run_counts = True
        self._ignore_next_run = False
        self._last_prompt: int | None = None
        self._delivery = Delivery()
        self._run_ended_at: float | None = None

    @property
    def question(self) -> Question | None:
        return self.guard.question or self.rounds.question

    @property
    def deadline(self) -> float | None:
        """When `tick` has something to do."""
        if self._running or self.question or not self.rounds.active:
            return None
        if self._delivery.unsent:
            return None if math.isinf(self._delivery.assumed_sent_at) else self._delivery.assumed_sent_at
        return self.rounds.due

    def handle(self, report: Report, now: float) -> list[Event]:
        watchers = self.guard.watchers
        self._run_ended_at = now if isinstance(report, RunEnd) else None
        match report:
            case StreamDelta():
                return watchers.intake.delta(report.channel, report.text, report.response)
            case Prompt():
                return self._prompt(report)
            case StreamEnd():
                return self._judge(watchers.end_response(report.response))
            case ToolResult():
                self._delivery.called()
                self.rounds.saw_work()
                self.retries.clear()
                return self._judge(self.guard.tool_result(report))
            case TurnEnd():
                self._checkpoints.count_decision()
                return self._judge(watchers.end_turn()) + self._reorient_if_due()
            case ContextCompacted():
                return self._judge(watchers.compacted())
            case RunEnd():
                return self._end_run(report, now) + self.tick(now)
            case _:
                return []

    def tick(self, now: float) -> list[Event]:
        if self.deadline is None or now < self.deadline:
            return []
        self._delivery.went_on()
        # A round that is still out was waiting for a correction that the host never reported.
        events = self.rounds.compared(False, self.settings, now) if self.rounds.running else []
        events += self.rounds.send_if_due(self.settings, now)
        if events and isinstance(events[-1], Round):
            self.guard.watchers.begin_attempt(redoes_last=self.rounds.repeats_by_design(self.settings))
        return events

    def answer(self, answer: PolicyAnswer | CompareAnswer | None, now: float) -> list[Event]:
        """None stands for an error or a timeout, and leaves the default in force. A `tick` may be due."""
        if self.guard.question:
            action = answer.action if isinstance(answer, PolicyAnswer) else None
            return self._follow_verdict(self.guard.answer(action))
        same = isinstance(answer, CompareAnswer) and answer.same
        return self.rounds.compared(same, self.settings, now) if self.rounds.question else []

    def control(self, action: ControlAction, source: str | None = None) -> list[Event]:
        match action:
            case "on" | "off":
                return self.guard.switch(action == "on")
            case "reset":
                return self.guard.reset()
            case "pause" | "resume":
                self.guard.hold(source or "", action == "pause")
            case "ignore-next-run":
                self._ignore_next_run = True
            case _:
                raise InvalidInput(f"action: expected one of {', '.join(get_args(ControlAction))}")
        return []

    def configure(self, changes: Mapping[str, Any], config: Config | None = None) -> list[Event]:
        own = self.own_settings | check_settings(changes)
        self.own_settings = {key: value for key, value in own.items() if value is not None}
        self._config = config or self._config
        before, self.settings = self.settings, resolve_settings(self._config.values, self.own_settings)
        return self.guard.apply(self.settings) if self.settings != before else []

    def start_rounds(self, text: str, pause_s: float, now: float) -> list[Event]:
        if self.guard.state == "stopped":
            raise InvalidInput("the session is stopped: give a new instruction, or reset it, first")
        self.rounds.start(text, pause_s, now)
        return self.tick(now)

    def stop_rounds(self) -> list[Event]:
        return self.rounds.stop("request", "Stopped on request.")

    def record_checkpoint(self, fields: CheckpointFields) -> list[Event]:
        return [Checkpoint(*self.guard.stamp(), *msgspec.structs.astuple(self._checkpoints.record(fields)))]

    def status(self) -> Status:
        guard = self.guard
        return Status(
            self.name,
            guard.state,
            guard.epoch,
            guard.corrections,
            sorted(guard.paused_by),
            guard.last_detection,
            self.rounds.status(),
            self._checkpoints.status(self.settings.intervals, enabled=self._wants_checkpoints),
            msgspec.structs.asdict(self.settings),
            list(self._config.warnings),
        )

    def _prompt(self, report: Prompt) -> list[Event]:
        own = report.text in self.guard.own_messages
        retried = self.retries.due is not None and prompt_hash(report.text) == self._last_prompt
        injected = own or retried or report.origin == "host"
        self._last_prompt = prompt_hash(report.text)
        if not injected:
            self._checkpoints.restart()
        epoch = self.guard.epoch
        events = self.guard.prompt(report, own=own, injected=injected)
        if self.guard.epoch != epoch:
            self.retries.clear()
            self._delivery.went_on()
        self.rounds.prompted(report.text, by_unstuck=own or retried)
        # A message that steers a run under way, a retry and a round belong to an attempt that has begun.
        if not (self._running or self.rounds.running) or self._ignore_next_run:
            self.guard.watchers.begin_attempt(redoes_last=self._ignore_next_run)
            self._run_counts, self._ignore_next_run = not self._ignore_next_run, False
        self._running = True
        self._delivery.prompted()
        return events

    def _response_started(self) -> None:
        self._running = True
        self._delivery.went_on()
        self.rounds.saw_work()

    def _stream_looped(self, detection: Detection) -> list[Event]:
        return self._follow_verdict(self.guard.judge(detection, streaming=True))

    def _judge(self, detection: Detection | None) -> list[Event]:
        return self._follow_verdict(self.guard.judge(detection, streaming=False)) if detection else []

    def _follow_verdict(self, events: list[Event]) -> list[Event]:
        match events:
            case [_, Stopped()]:
                self.retries.clear()
                self._delivery.went_on()
                return events + self.rounds.stop("stopped", "The loop guard stopped the run.")
            case [_, Corrected(abort=abort)]:
                ended_at = None if abort else self._run_ended_at
                self._delivery.corrected(abort=abort, run_ended_at=ended_at)
                self._run_counts = ended_at is not None
        return events

    @property
    def _wants_checkpoints(self) -> bool:
        wanted = self.settings.checkpoints
        return bool(self.guard.host.checkpoint_tool) if wanted is None else wanted

    def _reorient_if_due(self) -> list[Event]:
        held_back = self._delivery.holds_turn() or self.question or self.guard.state == "stopped"
        if (
            held_back
            or not self._wants_checkpoints
            or not self._checkpoints.take_due(self.settings.intervals)
        ):
            return []
        message = reorient_message(self._config.questions, has_tool=bool(self.guard.host.checkpoint_tool))
        return [Reorient(*self.guard.stamp(), message)]

    def _end_run(self, report: RunEnd, now: float) -> list[Event]:
        watchers = self.guard.watchers
        watchers.leave_response()
        if not self._running and self._ignore_next_run:
            self._run_counts = self._ignore_next_run = False
        counts, self._run_counts = self._run_counts, True
        failure = self._failure(report, now)
        continues = self._delivery.continues_run(report, now, failed=failure is not None)
        # The correction may have been reported before the end of the run that we cut.
        self._running = continues and self._running and not self._delivery.unsent
        if continues or self.guard.state == "stopped":
            watchers.end_run(report, counts=False)
            return []
        events = self._retry(failure, now)
        if events and isinstance(events[0], Retry):
            self._running, self._run_counts = True, counts
            watchers.begin_attempt(redoes_last=True)
            return events
        if self.rounds.running:
            said = watchers.runs.outcome(report)
            # Rounds have their own check for sameness. It cannot judge silence, so the guard does.
            counts = counts and not (said.key or failure or self.rounds.repeats_by_design(self.settings))
            events += self._end_round(report, said, failure, now)
        self.rounds.turn_is_over()
        counts = counts and not report.interrupted and not self.question
        return events + self._judge(watchers.end_run(report, counts=counts))

    def _failure(self, report: RunEnd, now: float) -> Classification | None:
        if report.interrupted or not (report.error or (report.status or 0) >= 400):
            return None
        return diagnose(report.error or "", report.status, self.settings, now)

    def _retry(self, failure: Classification | None, now: float) -> list[Event]:
        if failure and self.guard.host.retry and self.settings.retry:
            return [self.retries.failed(failure, self.settings, now)]
        self.retries.clear()
        return []

    def _end_round(
        self, report: RunEnd, said: Wording, failure: Classification | None, now: float
    ) -> list[Event]:
        if report.interrupted:
            return self.rounds.stop("interrupted", "The round was interrupted.")
        if failure:
            return self.rounds.failed(failure, self.settings, now)
        return self.rounds.ended(said, self.settings, now, ask_host=bool(self.guard.host.rounds_compare))
