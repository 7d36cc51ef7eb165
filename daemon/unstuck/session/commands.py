"""The `/unstuck` and `/loop` lines, parsed here so that every host gets the same commands."""

import json
import re
import shlex
from collections.abc import Callable

from unstuck_protocol import Event, Notice, RoundsStart, RoundsStop, SessionConfigure, SessionControl, Status
from unstuck_protocol.reports import Params
from unstuck_protocol.requests import ControlAction

from ..durations import parse_duration, spoken
from ..refusal import InvalidInput
from ..settings.values import parse_assignments
from .door import Allow

_MAX_LINE_CHARS = 20_000
_USAGE = "Usage: /unstuck [status|allow [--save]|on|off|reset|key=value ...]"
_LOOP_USAGE = "Usage: /loop [30s|5m|1h] <text>, or /loop stop"
_CONTROLS: dict[str, tuple[ControlAction, str]] = {
    "on": ("on", "unstuck is {state}."),
    "off": ("off", "unstuck is off. /unstuck on switches it back on."),
    "reset": ("reset", "unstuck has started afresh, and is {state}."),
}
_ALLOW = re.compile(r"\s*`?/?unstuck\s+allow(\s+--save)?`?\.?\s*", re.IGNORECASE)
_LOOP_STOPS = {"stop", "clear", "off", "reset", "none", "cancel"}

# What a line asks of the session, and what to tell the person once that is done.
Command = tuple[Params | Allow, Callable[[Status, list[Event]], str]]


def read_command(line: str) -> Command:
    if len(line) > _MAX_LINE_CHARS:
        raise InvalidInput(f"a command has at most {_MAX_LINE_CHARS:,} characters")
    if allow := read_allow(line):
        return allow, lambda _, events: next(it.message for it in events if isinstance(it, Notice))
    name, rest = _first_word(line)
    if name.lower() == "/unstuck":
        return _unstuck(rest)
    if name.lower() == "/loop":
        return _loop(rest)
    raise InvalidInput(f"expected /unstuck or /loop, got {name[:80]!r}")


def read_allow(text: str) -> Allow | None:
    found = _ALLOW.fullmatch(text) if len(text) <= _MAX_LINE_CHARS else None
    return Allow(save=bool(found[1])) if found else None


def _first_word(text: str) -> tuple[str, str]:
    first, rest = [*text.strip().split(None, 1), "", ""][:2]
    return first, rest


def _unstuck(rest: str) -> Command:
    if rest.lower() in ("", "status"):
        return Params(), lambda status, _: _describe(status)
    if rest.lower() in _CONTROLS:
        action, message = _CONTROLS[rest.lower()]
        return SessionControl("", action), lambda status, _: message.format(state=status.state)
    if "=" not in rest:
        raise InvalidInput(_USAGE)
    changes = parse_assignments(_words(rest))
    if "notify_command" in changes:
        raise InvalidInput("notify_command can be set only in your own settings file, or with --set")
    request = SessionConfigure("", changes)
    return request, lambda status, _: f"Set {_assignments({key: status.settings[key] for key in changes})}"


def _words(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    # Backslashes and # belong to patterns.
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        words = list(lexer)
    except ValueError as error:
        raise InvalidInput(f"{error}. {_USAGE}") from None
    # `key = value`, as in a settings file.
    while "=" in words[1:-1]:
        at = words.index("=", 1)
        words[at - 1 : at + 2] = ["".join(words[at - 1 : at + 2])]
    return words


def _assignments(values: dict[str, object]) -> str:
    return " ".join(f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in values.items())


def _describe(status: Status) -> str:
    lines = [f"unstuck is {status.state} · epoch {status.epoch} · corrections {status.corrections}"]
    if status.total_corrections or status.total_stops:
        lines.append(f"In this session: corrections {status.total_corrections} · stops {status.total_stops}")
    if status.detection:
        lines.append(f"Last detection ({status.detection.kind}): {status.detection.summary}")
    if status.rounds:
        lines.append(_describe_rounds(status))
    if status.checkpoint.enabled or status.checkpoint.last:
        lines += [status.checkpoint.display, *status.checkpoint.lines]
    return "\n".join([*lines, *status.warnings, f"Settings: {_assignments(status.settings)}"])


def _describe_rounds(status: Status) -> str:
    if status.rounds is None:
        return f"No loop is running. {_LOOP_USAGE}"
    pause = f", with a pause of {spoken(status.rounds.pause_s)}" if status.rounds.pause_s else ""
    stage = f"round {status.rounds.round}" if status.rounds.round else "queued behind this turn"
    return f"Loop {stage}{pause}: {status.rounds.text}"


def _loop(rest: str) -> Command:
    if rest.lower() in _LOOP_STOPS:
        return RoundsStop(""), lambda _, events: "The loop is stopped." if events else "No loop is running."
    first, after = _first_word(rest)
    pause_s = parse_duration(first)
    if pause_s is not None and not after:
        raise InvalidInput(_LOOP_USAGE)
    start = RoundsStart("", rest if pause_s is None else after, pause_s)
    return Params() if rest.lower() in ("", "status") else start, lambda status, _: _describe_rounds(status)
