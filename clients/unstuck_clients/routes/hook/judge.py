"""Puts one step to the daemon, and works out what the model and the person are to be told."""

from . import wording
from .connection import SECOND_CHANCE_S, Connection
from .notes import is_first_time, remember
from .step import Json, Message, Step, Verdict, prompt

_STATUS: Message = ("session/status", {})
_CLOSE: Message = ("session/close", {})
_MAX_WAITING = 8


class Judge:
    def __init__(self, daemon: Connection, main: str, notes: Json, verdict: Verdict) -> None:
        self._daemon = daemon
        self._main = main
        self._notes = notes
        self._verdict = verdict

    def weigh(self, step: Step, cwd: str | None) -> None:
        session = self._name(step.subagent)
        # The person's `off` holds for the session's subagents too, whenever they start.
        if step.subagent and self._daemon.ask((self._main, _STATUS))[0]["state"] == "off":
            return
        messages = [("session/configure", {"cwd": cwd}), *step.reports, _STATUS]
        *results, status = self._daemon.ask(*((session, message) for message in messages))
        for warning in status["warnings"]:
            if is_first_time(self._notes, "told", warning):
                self._verdict.for_person.append(f"unstuck: {wording.printable(warning)}")
        events = [event for result in results for event in result.get("events", [])]
        if not step.subagent:
            self._notes.pop("stop", None)
        if status["state"] == "stopped":
            self._stop(step, status, fresh=any(event["type"] == "stopped" for event in events))
        else:
            self._deliver(step, status, [text for event in events if (text := self._follow(step, event))])
        self._close_subagents(step, status)

    def start_afresh(self) -> None:
        """After a gap the evidence is partial, and a correction may never have reached the model."""
        (status,) = self._daemon.ask((self._main, _STATUS), timeout_s=SECOND_CHANCE_S)
        if status["state"] == "watching":
            self._daemon.ask((self._main, ("session/control", {"action": "reset"})))

    def _name(self, subagent: str | None) -> str:
        return f"{self._main}/{subagent}" if subagent else self._main

    def _stop(self, step: Step, status: Json, *, fresh: bool) -> None:
        reason = status["detection"]["reason"]
        explanation = wording.stopped(_who(step), reason, wording.printable(self._main))
        if not step.subagent:
            self._verdict.stop = self._notes["stop"] = explanation
            return
        # The main agent may get to read this, and how to switch the guard off is not for it.
        self._verdict.stop = wording.subagent_stopped(reason)
        if fresh:
            # The hosts show neither the person nor the main agent why a subagent ended.
            self._verdict.for_person.append(explanation)
            self._hold(self._main, None, self._verdict.stop)
            remember(self._notes, "stopped", status["session"])

    def _follow(self, step: Step, event: Json) -> str | None:
        """Returns what the model is to read."""
        match event:
            case {"type": "corrected"} if not step.host_corrects:
                self._verdict.for_person.append(wording.corrected(_who(step), event["detection"]["reason"]))
                if not step.subagent:
                    # Gemini's translator counts on from here.
                    self._notes["calls_since_correction"] = 0
                return str(event["message"])
            case {"type": "reorient"}:
                return str(event["message"])
            case {"type": "detected", "action": "notify"}:
                self._verdict.for_person.append(f"unstuck: {event['detection']['reason']}")
            case {"type": "notice"}:
                self._verdict.for_person.append(f"unstuck: {event['message']}")
        return None

    def _deliver(self, step: Step, status: Json, messages: list[str]) -> None:
        session, epoch = status["session"], status["epoch"]
        if step.ends_run:
            self._verdict.for_model = messages
            if messages:
                self._daemon.ask((session, prompt("\n\n".join(messages), "host")))
        elif step.reaches_model:
            waiting = self._notes.get("waiting", [])
            due = [text for to, then, text in waiting if to == session and then in (epoch, None)]
            self._notes["waiting"] = [item for item in waiting if item[0] != session]
            self._verdict.for_model = due + messages
        else:
            for message in messages:
                self._hold(session, epoch, message)

    def _hold(self, session: str, epoch: int | None, message: str) -> None:
        """Keeps a message for the session's next event that can add context."""
        remember(self._notes, "waiting", [session, epoch, message], _MAX_WAITING)

    def _close_subagents(self, step: Step, status: Json) -> None:
        """One that was stopped stays so until the main agent's next epoch, since it could be resumed."""
        over = []
        if not step.subagent and status["epoch"] != self._notes.get("epoch"):
            if "epoch" in self._notes:
                over = self._notes.pop("stopped", [])
            self._notes["epoch"] = status["epoch"]
        if step.finished and self._name(step.finished) not in self._notes.get("stopped", []):
            over.append(self._name(step.finished))
        if over:
            self._daemon.ask(*((session, _CLOSE) for session in over))


def _who(step: Step) -> str:
    return "a subagent" if step.subagent else "the agent"
