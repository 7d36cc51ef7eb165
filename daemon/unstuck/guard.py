"""The library's face: one session, in your own process."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar, cast

from unstuck_protocol import RunEnd, Status, StreamEnd, ToolResult, TurnEnd, requests
from unstuck_protocol.events import Action, Detection, Event, Replied
from unstuck_protocol.reports import Channel, ContextCompacted, Origin, Prompt, Report, ResponseId, RunAction
from unstuck_protocol.requests import Capabilities, Classification, ControlAction

from .faults import describe_fault
from .local_zone import LOCAL_ZONE
from .session.door import Input, Timeout
from .session.policy import ACTIONS, Overrides
from .session.session import Session
from .settings.values import Config, check_settings, resolve_settings
from .unattended.retry import diagnose

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Guard:
    """Watches one agent. Each method returns the events that it caused, usually none.

    Keyword arguments other than those named are settings; invalid ones raise `InvalidInput`.
    `policy` takes the detection, the corrections so far that count towards a stop, and whether a response is
    under way. A callable that fails, or returns None, leaves the default in force. With `retry=True`,
    `end_run` answers an error with a `Retry` or `GaveUp` event.

    A fault inside a reporting method is logged once, and never raised. Not safe across threads.
    """

    def __init__(
        self,
        *,
        policy: Callable[[Detection, int, bool], Action | None] | Iterable[Action] | None = None,
        message: Callable[[Detection], str | None] | str | None = None,
        is_continuation: Callable[[str], bool | None] | None = None,
        clock: Callable[[], float] = time.time,
        **settings: Any,
    ) -> None:
        settings["policy"] = None if callable(policy) else policy
        settings["message"] = None if callable(message) else message
        overrides = Overrides(
            self._shielded(policy, ACTIONS.__contains__) if callable(policy) else None,
            self._shielded(message, lambda text: isinstance(text, str)) if callable(message) else None,
            is_continuation and self._shielded(is_continuation, lambda _: True),
        )
        values = check_settings(settings)
        host = Capabilities(retry=values.get("retry"))
        self._session = Session("", Config(values, zone=LOCAL_ZONE), host, overrides)
        self._intake = self._session.intake
        self._clock = clock
        self._has_failed = False

    def prompt(
        self, text: str, *, origin: Origin | None = None, continuation: bool | None = None
    ) -> list[Event]:
        """A run starts."""
        return self._report(Prompt("", text, origin, continuation))

    def delta(self, channel: Channel, text: str, response: ResponseId | None = None) -> list[Event]:
        """A piece of the response under way, on the channel `thinking`, `text` or `tool_args`."""
        intake = self._intake
        try:
            # Most deltas only join the held text, and a second call would double their cost.
            if channel == intake.channel and (response is intake.response or response == intake.response):
                intake.room = room = intake.room - (len(text) or 1)
                if room >= 0:
                    intake.pieces.append(text)
                    return []
            return intake.delta(channel, text, response)
        except Exception as fault:
            self._log_once(fault)
            return []

    def end_response(self, response: ResponseId | None = None) -> list[Event]:
        """The response ended, or was cut."""
        return self._report(StreamEnd("", response))

    def tool_result(
        self,
        name: str,
        args: object,
        result: object,
        error: bool | None = None,
        *,
        duration_s: float | None = None,
        digest: str | None = None,
    ) -> list[Event]:
        """One finished call. A result that is not text is judged by its `str`. None means not known.

        `digest` stands for what the model saw beside the result, such as a picture.
        """
        text = None if result is None else str(result)
        failed = None if error is None else bool(error)
        return self._report(ToolResult("", name, args, text, failed, digest=digest, duration_s=duration_s))

    def end_turn(self) -> list[Event]:
        """One decision of the model and its calls are done."""
        return self._report(TurnEnd(""))

    def compacted(self) -> list[Event]:
        """The model lost its history."""
        return self._report(ContextCompacted(""))

    def end_run(
        self,
        outcome: str | None = None,
        *,
        error: str | None = None,
        status: int | None = None,
        actions: Iterable[tuple[str, object] | Mapping[str, Any] | RunAction] | None = None,
        interrupted: bool = False,
    ) -> list[Event]:
        """The run ended. `actions` are for callers that report no tool results: (name, args) pairs, or
        mappings with those two keys."""
        try:
            listed = None if actions is None else list(map(_action, actions))
        except Exception as fault:
            self._log_once(fault)
            return self._report(RunEnd("", interrupted=True))
        return self._report(RunEnd("", outcome, error, status, listed, interrupted))

    def control(self, action: ControlAction, source: str | None = None) -> list[Event]:
        """`on`, `off`, `pause`, `resume`, `reset`, `allow` or `ignore-next-run`."""
        return self._handle(requests.SessionControl("", action, source))

    def configure(self, **settings: Any) -> list[Event]:
        """Changes settings at once. None takes a change back."""
        events = self._handle(requests.SessionConfigure("", settings))
        if settings.get("retry"):
            self._handle(Capabilities(retry=True))
        return events

    def command(self, line: str) -> tuple[str, list[Event]]:
        """Runs a `/unstuck ...` or `/loop ...` line. Returns a message for the person, and the events."""
        *events, reply = self._handle(requests.SessionCommand("", line))
        return cast(Replied, reply).message, events

    def record_checkpoint(self, level: str, scope: str, state: str, next: str) -> list[Event]:
        return self._handle(requests.CheckpointRecord("", level, scope, state, next))

    @property
    def deadline(self) -> float | None:
        """The time on `clock` at which `tick` will start the next round."""
        return self._session.deadline

    def tick(self) -> list[Event]:
        return self._handle(Timeout.DEADLINE)

    def status(self) -> Status:
        return self._session.status()

    def _handle(self, message: Input) -> list[Event]:
        return self._session.handle(message, self._clock())

    def _report(self, report: Report) -> list[Event]:
        try:
            return self._handle(report)
        except Exception as fault:
            self._log_once(fault)
            return []

    def _shielded(self, call: Callable[_P, _T], is_valid: Callable[[_T], bool]) -> Callable[_P, _T | None]:
        def shielded(*args: _P.args, **kwargs: _P.kwargs) -> _T | None:
            try:
                answer = call(*args, **kwargs)
                if answer is None or is_valid(answer):
                    return answer
                raise TypeError
            except Exception as fault:
                self._log_once(fault)
                return None

        return shielded

    def _log_once(self, fault: Exception) -> None:
        if not self._has_failed:
            self._has_failed = True
            logging.getLogger("unstuck").warning("unstuck carries on after %s", describe_fault(fault))


def _action(given: object) -> RunAction:
    match given:
        case RunAction():
            return given
        case {"name": str(name), **rest}:
            # Under any other key the arguments still tell one call from another.
            return RunAction(name, rest.get("args", rest or None))
        case (str(name), args):
            return RunAction(name, args)
    raise TypeError


def classify_error(message: str, status: int | None = None, **settings: Any) -> Classification:
    """What a provider's error means, and whether to retry. Keyword arguments are settings."""
    return diagnose(message, status, resolve_settings(check_settings(settings)), time.time(), LOCAL_ZONE)
