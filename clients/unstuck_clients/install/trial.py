"""Plays a made-up loop to an installed entry, as its host would.

A bad entry raises `InvalidInput`, and trouble with the user's daemon `Fault`.
"""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

from unstuck import InvalidInput

from .. import hosts
from ..enclosing_run import outside_any_run
from ..launch import SUPERVISED
from ..routes.hook.reports import Json
from ..routes.hook.runtime import enter_folder

_TIMEOUT_S = 20
_CALLS = 10
_ARGS = {"command": "make check"}
_RESULT = "make: *** No rule to make target 'check'.  Stop."
# The trial is of the wiring, whatever the person has tuned.
_SETTINGS = {
    "enabled": True,
    "watch_only": False,
    "journal": False,
    "notify_command": [],
    "policy": ["correct", "stop"],
    "sensitivity": "balanced",
    "detect_call_cycle": True,
    "call_repeats": 4,
    "window_turns": 10,
}


def try_hook(host: str, command: list[str]) -> None:
    # These need fcntl, and the rest of the doctor also runs on Windows.
    from ..routes.hook.connection import Connection
    from ..routes.hook.state import file_of

    id = f"doctor-{os.urandom(4).hex()}"
    session = f"{host}:{id}"
    prompt, call = hosts.load(host, "hooks").sample_run(_ARGS, _RESULT)
    environment = {name: value for name, value in outside_any_run().items() if not name.endswith(SUPERVISED)}

    def send(event: Json) -> str:
        return _run(command, json.dumps({"session_id": id, **event}), environment)

    with contextlib.chdir(Path()):
        enter_folder()
        daemon = Connection()
        daemon.ask((session, ("session/configure", {"settings": _SETTINGS})))
        try:
            answers = [send(prompt)]
            while len(answers) <= _CALLS and "unstuck stopped" not in answers[-1]:
                answers.append(send(call))
        finally:
            Path(file_of(session)).unlink(missing_ok=True)
            daemon.ask((session, ("session/close", {})))
    _expect(
        corrected=any("additionalContext" in it for it in answers), stopped="unstuck stopped" in answers[-1]
    )


def try_daemon(command: list[str]) -> None:
    call = ("tool/result", {"session": "doctor", "name": "bash", "args": _ARGS, "result": _RESULT})
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        for id, (method, params) in enumerate([("initialize", {"settings": _SETTINGS}), *[call] * _CALLS])
    ]
    answers = _run(command, "\n".join(lines), outside_any_run())
    _expect(corrected='"corrected"' in answers, stopped='"stopped"' in answers)


def is_older(version: str, than: str) -> bool:
    return [*map(int, version.split("."))] < [*map(int, than.split("."))]


def version_of(program: str) -> str | None:
    try:
        found = re.search(r"\d+\.\d+\.\d+", _run([program, "--version"], "", dict(os.environ)))
    except InvalidInput:
        return None
    return found[0] if found else None


def _run(command: list[str], text: str, environment: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            command,
            input=f"{text}\n",
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise InvalidInput(f"its command gave no answer within {_TIMEOUT_S} s") from None
    except OSError as error:
        raise InvalidInput(f"{command[0]} cannot be run ({error.strerror})") from None
    if done.returncode or (done.stderr and not done.stdout):
        last_words = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise InvalidInput(f"its command failed ({last_words})")
    return done.stdout


def _expect(*, corrected: bool, stopped: bool) -> None:
    if not (corrected and stopped):
        raise InvalidInput(f"a made-up loop was not {'stopped' if corrected else 'corrected'}")
