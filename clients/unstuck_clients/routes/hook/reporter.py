"""Puts one step to the daemon, and works out what the model and the person are to be told."""

from ...enclosing_run import report_stop
from ...printable import printable
from . import notices
from .connection import SECOND_CHANCE_S, Connection
from .reports import Json, Message, prompt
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
            self._daemon.ask((self._main, ("correction/lost", {})), timeout_s=SECOND_CHANCE_S)
            self._state.gap = False
        session = self._name(step.subagent)
        # The person's `off` holds for the session's subagents too, whenever they start.
        if step.subagent and self._daemon.ask((self._main, _STATUS))[0]["state"] == "off":
            return
        messages = [("session/configure", whereabouts), *step.reports, _STATUS]
        *results, status = self._daemon.ask(*((session, message) for message in messages))
        for warning in status["warnings"]:
            if self._state.is_first_time(warning):
                self._answer.for_person.append(f"unstuck: {printable(warning)}")
        events = [event for result in results for event in result.get("events", [])]
        if not step.subagent:
            self._state.stop = None
        if status["state"] == "stopped":
            self._stop(step, status, fresh=any(event["type"] == "stopped" for event in events))
        else:
            self._deliver(step, status, [text for event in events if (text := self._follow(step, event))])
        self._close_subagents(step, status)

    def _name(self, subagent: str | None) -> str:
        return f"{self._main}/{subagent}" if subagent else self._main

    def _stop(self, step: HookStep, status: Json, *, fresh: bool) -> None:
        reason = status["detection"]["reason"]
        explanation = notices.stopped(_who(step), reason, printable(self._main))
        if not step.subagent:
            host, _, session = self._main.partition(":")
            report_stop(host, session, status["detection"]["kind"], reason)
            self._answer.stop = self._state.stop = explanation
            return
        # The main agent may get to read this, and how to switch the guard off is not for it.
        self._answer.stop = notices.subagent_stopped(reason)
        if fresh:
            # The hosts show neither the person nor the main agent why a subagent ended.
            self._answer.for_person.append(explanation)
            self._hold(self._main, None, self._answer.stop)
            self._state.stopped = [*self._state.stopped, status["session"]][-REMEMBERED:]

    def _follow(self, step: HookStep, event: Json) -> str | None:
        """Returns what the model is to read."""
        match event:
            case {"type": "corrected"} if not step.host_corrects:
                self._answer.for_person.append(notices.corrected(_who(step), event["detection"]["reason"]))
                self._answer.corrects_main_agent = not step.subagent
                return str(event["message"])
            case {"type": "reorient"}:
                return str(event["message"])
            case {"type": "detected", "action": "notify"}:
                self._answer.for_person.append(f"unstuck: {event['detection']['reason']}")
            case {"type": "notice"}:
                self._answer.for_person.append(f"unstuck: {event['message']}")
        return None

    def _deliver(self, step: HookStep, status: Json, messages: list[str]) -> None:
        session, epoch = status["session"], status["epoch"]
        if step.ends_run:
            self._answer.for_model = messages
            if messages:
                self._daemon.ask((session, prompt("\n\n".join(messages), "host")))
        elif step.reaches_model:
            waiting = self._state.waiting
            due = [text for to, then, text in waiting if to == session and then in (epoch, None)]
            self._state.waiting = [item for item in waiting if item[0] != session]
            self._answer.for_model = due + messages
        else:
            for message in messages:
                self._hold(session, epoch, message)

    def _hold(self, session: str, epoch: int | None, message: str) -> None:
        """Keeps a message for the session's next event that can add context."""
        self._state.waiting = [*self._state.waiting, (session, epoch, message)][-_MAX_WAITING:]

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
