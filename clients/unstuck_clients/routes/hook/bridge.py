"""`unstuck hook HOST`: one event in, one answer out. Whatever goes wrong, the agent carries on."""

# ruff: noqa: PTH103, PTH110, PTH111, PTH117, PTH118, PTH123
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from ... import hosts
from ...formats.content import digest_of
from ...launch import SUPERVISED
from ...printable import printable
from . import notices
from .connection import Connection, Unresponsive
from .reporter import StepReporter
from .reports import CORRECTION_LOST, Json
from .runtime import Fault, enter_folder
from .state import HookState, restored
from .step import HookAnswer

MAX_EVENT_BYTES = 64 * 1024 * 1024
# Under the 15 s that the installed entries allow.
TIME_LIMIT_S = 12


def run_hook(host: str) -> int:
    if host not in (known := hosts.names("hooks")):
        print(f"unstuck hook: {host!a} is not one of {', '.join(known)}", file=sys.stderr)
        return 1  # 2 would block the agent
    session, translator, answer = host, hosts.load(host, "hooks"), HookAnswer()
    # Text is a failure's message, where the host would show nothing else.
    output: Json | str = {}
    try:
        signal.signal(signal.SIGALRM, _out_of_time)
        signal.alarm(TIME_LIMIT_S)
        # A host that exits ends its hooks. Between the daemon's verdict and saving it, that would lose it.
        signal.signal(signal.SIGTERM, lambda *_: None)
        raw = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
        if any(name.endswith(SUPERVISED) and os.environ[name] == "1" for name in os.environ):
            return 0
        text, event = _parse(raw, getattr(translator, "normalised", dict))
        session = f"{host}:{event['session_id']}"
        enter_folder()
        with restored(session, translator.State()) as state:
            state.ended = event["hook_event_name"] == "SessionEnd"
            if not state.is_second_copy(text):
                _report(host, session, event, state, answer)
                output = translator.output(event, answer, state)
    except Exception as fault:
        # On a full disk the answer stands, but what was to wait in the state is lost.
        if answer.holds_correction:
            with suppress(Exception):
                Connection().ask((session, CORRECTION_LOST))
        if not output and _is_news(session, message := _describe(fault)):
            output = {"systemMessage": message}
    finally:
        signal.alarm(0)
    if isinstance(output, str):
        print(output, file=sys.stderr)
        return 1
    if output:
        with suppress(OSError):  # the host has stopped listening
            os.write(sys.stdout.fileno(), f"{getattr(translator, 'encoded', json.dumps)(output)}\n".encode())
    return 0


def _out_of_time(*_: object) -> None:
    raise Unresponsive(f"it took longer than {TIME_LIMIT_S} s")


def _parse(raw: bytes, normalised: Callable[[Json], Json]) -> tuple[str, Json]:
    if len(raw) > MAX_EVENT_BYTES:
        raise Fault(f"the host's event is larger than {MAX_EVENT_BYTES >> 20} MiB")
    text = raw.decode("utf-8-sig", "replace")
    try:
        event = json.loads(text)
    except (ValueError, RecursionError):
        event = None
    event = normalised(event) if isinstance(event, dict) else {}
    if not (event.get("session_id") and "hook_event_name" in event):
        raise Fault("its input is not a hook event")
    return text, event


def _report(host: str, session: str, event: Json, state: HookState, answer: HookAnswer) -> None:
    try:
        if step := hosts.load(host, "hooks").read(event, state):
            daemon = Connection()
            known = state.epoch is not None
            whereabouts = {"cwd": event.get("cwd"), "host": host, "transcript": event.get("transcript_path")}
            StepReporter(daemon, session, state, answer).report(step, whereabouts)
            if daemon.found_dead and known and state.is_first_time(notices.RESTARTED):
                answer.for_person.append(notices.RESTARTED)
    except Exception as fault:
        state.gap |= isinstance(fault, Unresponsive)
        if state.is_first_time("a fault"):
            answer.for_person.append(_describe(fault))


def _describe(fault: Exception) -> str:
    if isinstance(fault, Fault):
        return notices.fault(printable(str(fault)))
    # Another exception's message could quote the model's text.
    return notices.fault(getattr(fault, "strerror", None) or f"it met an unexpected {type(fault).__name__}")


def _is_news(session: str, message: str) -> bool:
    """For a fault that keeps us from the session's state, an empty file says that the person was told."""
    cache = os.environ.get("XDG_CACHE_HOME", "")
    folder = os.path.join(cache if os.path.isabs(cache) else os.path.expanduser("~/.cache"), "unstuck")
    marker = os.path.join(folder, f"told-{digest_of([session, message, time.strftime('%F')])}")
    try:
        os.makedirs(folder, exist_ok=True)
        open(marker, "x").close()
    except OSError:
        return not os.path.exists(marker)
    return True
