"""Puts one step to the daemon, and works out what the model and the person are to be told."""

from ...enclosing_run import report_stop
from ...printable import printable
from . import controls, notices
from .connection import SECOND_CHANCE_S, Connection
from .reports import CORRECTION_LOST, Json, Message, prompt
from .state import REMEMBERED, HookState
from .step import HookAnswer, HookStep

_STATUS: Message = ("session/status", {})
_CLOSE: Message = ("session/close", {})
_MAX_WAITING = 8


class StepReporter:
    def __init__(self, daemon: Connection, main: str, state: HookState, answer: HookAnswer) -> None:
        self._daemon = daemon
        self._main = main
        self._state = state
        self._answer = answer

    def report(self, step: HookStep, whereabouts: Json) -> None:
        if self._state.gap:
            self._daemon.ask((self._main, CORRECTION_LOST), timeout_s=SECOND_CHANCE_S)
            self._state.gap = False
        session, configure = self._name(step.subagent), ("session/configure", whereabouts)
        # The person's `off` holds for the session's subagents too, whenever they start.
        if step.subagent and self._daemon.ask((self._main, _STATUS))[0]["state"] == "off":
            return
        if command := controls.command_in(step.persons_prompt or ""):
            self._daemon.ask((session, configure))
            self._obey(command)
            return
        events = self._catch_up(session, step, configure)
        *results, status = self._daemon.ask(*((session, it) for it in (configure, *step.reports, _STATUS)))
        events += [event for result in results for event in result.get("events", [])]
        for warning in status["warnings"]:
            if self._state.is_first_time(warning):
                self._answer.for_person.append(f"unstuck: {printable(warning)}")
        if status["state"] == "stopped":
            self._stop(step, status, fresh=any(event["type"] == "stopped" for event in events))
        else:
            if not step.subagent:
                self._state.stop = None
            self._deliver(step, status, [text for event in events if (text := self._follow(step, event))])
        self._close_subagents(step, status)
        self._tell_person(step)

    def _name(self, subagent: str | None) -> str:
        return f"{self._main}/{subagent}" if subagent else self._main

    def _obey(self, command: str) -> None:
        family = controls.family_of(self._main, controls.sessions_of(self._daemon))
        lines = controls.obey(self._daemon, family, command)
        self._answer.refusal = "\n".join(line for line in lines if not line.startswith("Settings: "))
        self._state.unsaid = ()

    def _catch_up(self, session: str, step: HookStep, configure: Message) -> list[Json]:
        """What the model did before it could hear a correction does not count against it, and is left out."""
        events: list[Json] = []
        for report in step.missed if session not in self._state.unheard else ():
            events += self._daemon.ask((session, configure), (session, report))[1]["events"]
            if any(event["type"] in ("corrected", "stopped") for event in events):
                break
        return events

    def _stop(self, step: HookStep, status: Json, *, fresh: bool) -> None:
        detection, answer = status["detection"], self._answer
        explanation = notices.stopped(_who(step), detection)
        self._state.unheard = [it for it in self._state.unheard if it != status["session"]]
        if not step.subagent:
            host, _, session = self._main.partition(":")
            report_stop(host, session, detection["kind"], detection["reason"])
            answer.halt, self._state.stop = notices.HALT, explanation
            if any(method == "prompt" for method, _ in step.reports):
                answer.refusal = explanation
                self._state.unsaid = [it for it in self._state.unsaid if it != explanation]
            elif fresh:
                answer.explanation = explanation
            return
        answer.halt = notices.subagent_stopped(detection)
        if fresh:
            # The hosts show neither the person nor the main agent why a subagent ended.
            answer.for_person.append(explanation)
            self._hold(self._main, None, answer.halt)
            self._state.stopped = [*self._state.stopped, status["session"]][-REMEMBERED:]

    def _follow(self, step: HookStep, event: Json) -> str | None:
        """Returns what the model is to read."""
        match event:
            case {"type": "corrected"} if not step.host_corrects:
                self._answer.for_person.append(notices.corrected(_who(step), event["detection"]))
                self._answer.corrects_main_agent = not step.subagent
                self._answer.holds_correction = not (step.reaches_model or step.ends_run)
                return str(event["message"])
            case {"type": "reorient"}:
                return str(event["message"])
            case {"type": "detected", "action": "notify"}:
                self._answer.for_person.append(f"unstuck: {notices.summary(event['detection'])}")
            case {"type": "notice"}:
                self._answer.for_person.append(f"unstuck: {printable(event['message'])}")
        return None

    def _deliver(self, step: HookStep, status: Json, messages: list[str]) -> None:
        session, epoch, state = status["session"], status["epoch"], self._state
        if not (step.reaches_model or step.ends_run):
            for message in messages:
                self._hold(session, epoch, message)
            if self._answer.holds_correction:
                state.unheard = [*state.unheard, session][-REMEMBERED:]
            return
        # Of what waits, only a correction is worth one more turn.
        if step.reaches_model or session in state.unheard:
            due = [text for to, then, text in state.waiting if to == session and then in (epoch, None)]
            state.waiting = [item for item in state.waiting if item[0] != session]
            state.unheard = [it for it in state.unheard if it != session]
            messages = due + messages
        self._answer.for_model = messages
        if step.ends_run and messages:
            self._daemon.ask((session, prompt("\n\n".join(messages), "host")))

    def _hold(self, session: str, epoch: int | None, message: str) -> None:
        """Keeps a message for the session's next event that can add context."""
        self._state.waiting = [*self._state.waiting, (session, epoch, message)][-_MAX_WAITING:]

    def _tell_person(self, step: HookStep) -> None:
        """What this event cannot show waits for one that can."""
        answer, state = self._answer, self._state
        answer.for_person[:0], state.unsaid = state.unsaid, ()
        if not step.reaches_person:
            state.unsaid = [*answer.for_person, *filter(None, [answer.explanation])][-_MAX_WAITING:]
            answer.for_person, answer.explanation = [], None

    def _close_subagents(self, step: HookStep, status: Json) -> None:
        """One that was stopped stays so until the main agent's next epoch, since it could be resumed."""
        over, state = [], self._state
        if not step.subagent and status["epoch"] != state.epoch:
            if state.epoch is not None:
                over, state.stopped = list(state.stopped), []
            state.epoch = status["epoch"]
        if step.finished and self._name(step.finished) not in state.stopped:
            over.append(self._name(step.finished))
        if over:
            self._daemon.ask(*((session, _CLOSE) for session in over))


def _who(step: HookStep) -> str:
    return "a subagent" if step.subagent else "the agent"
