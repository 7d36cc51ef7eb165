"""Talks to the user's daemon, and starts it when there is none. The working folder is the runtime folder."""

# ruff: noqa: PTH100, PTH123
import fcntl
import json
import os
import socket
import time

from ...enclosing_run import outside_any_run
from ...launch import own_command
from . import installation
from .reports import Json, Message
from .runtime import Fault, own_socket

IDLE_EXIT_S = 3600
START_TIMEOUT_S = 6.0
ANSWER_TIMEOUT_S = 3.0
# All that a daemon gets once it has let a session down, so that a hung one does not slow every call.
SECOND_CHANCE_S = 0.3
# A socket's address holds 104 bytes on macOS.
_MAX_ADDRESS_BYTES = 100


class Unresponsive(Fault):
    """The daemon does not start, or does not answer."""


class Connection:
    def __init__(self, name: str | None = None) -> None:
        """A daemon whose socket is named here is never started or replaced."""
        self._name = name or own_socket()
        self._is_ours = name is None
        self.found_dead = False
        self._socket: socket.socket | None = None

    def connect(self) -> bool:
        """False if no daemon is listening."""
        candidate = socket.socket(socket.AF_UNIX)
        candidate.settimeout(ANSWER_TIMEOUT_S)
        try:
            if os.lstat(self._name).st_uid != os.getuid():
                raise Fault(f"{os.path.abspath(self._name)} belongs to another user; remove it")
            candidate.connect(self._name)
        except (FileNotFoundError, ConnectionRefusedError):
            candidate.close()
            return False
        except (TimeoutError, BlockingIOError):
            raise Unresponsive("its daemon takes no connections") from None
        self._socket = candidate
        return True

    def ask(self, *calls: tuple[str, Message], timeout_s: float = ANSWER_TIMEOUT_S) -> list[Json]:
        """Sends each session's message in one batch, and returns the results in order."""
        batch = [
            {"jsonrpc": "2.0", "id": id, "method": method, "params": {"session": session, **params}}
            for id, (session, (method, params)) in enumerate(calls)
        ]
        line = json.dumps(batch).encode() + b"\n"
        # A daemon may be exiting, idle or killed, just as we connect.
        answers = self._exchange(line, timeout_s) or self._exchange(line, timeout_s)
        if answers is None:
            raise Unresponsive("its daemon hung up")
        for answer in answers:
            if "error" in answer:
                raise Fault(f'its daemon answered "{answer["error"]["message"]}"')
        return [answer["result"] for answer in sorted(answers, key=lambda answer: answer["id"])]

    def take_socket(self) -> socket.socket:
        """For a caller that stays connected, and speaks the protocol itself."""
        self.ask(("", ("initialize", {})))
        assert self._socket
        self._socket.settimeout(None)
        return self._socket

    def _exchange(self, line: bytes, timeout_s: float) -> list[Json] | None:
        if (
            self._socket is None
            and self._is_ours
            and (installation.is_outdated(self._name) or not self.connect())
        ):
            self._start()
        if self._socket is None and not self.connect():
            return None
        assert self._socket
        self._socket.settimeout(timeout_s)
        try:
            self._socket.sendall(line)
            with self._socket.makefile("rb") as lines:
                for answer in map(json.loads, lines):
                    # Events come as notifications too, and the status says all that they do.
                    if isinstance(answer, list) or "error" in answer:
                        return answer if isinstance(answer, list) else [answer]
        except TimeoutError:
            raise Unresponsive(f"its daemon did not answer within {timeout_s:g} s") from None
        except ConnectionError:
            pass
        self._socket.close()
        self._socket = None
        return None

    def _start(self) -> None:
        import subprocess

        with open("start.lock", "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not installation.is_outdated(self._name) and self.connect():
                return
            switched_off = Connection(self._name)._retire()
            # A daemon that exits by itself takes its socket with it.
            self.found_dead = os.path.lexists(self._name)
            path = os.path.abspath(self._name)
            address = path if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES else self._name
            installation.record(self._name)
            with open(log_name := self._name.removesuffix(".sock") + ".log", "wb") as log:
                daemon = subprocess.Popen(
                    own_command("serve", "--journal", "--socket", address, "--idle-exit", str(IDLE_EXIT_S)),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=outside_any_run(),
                    start_new_session=True,
                )
            give_up_at = time.monotonic() + START_TIMEOUT_S
            while not self.connect():
                if daemon.poll() is not None or time.monotonic() > give_up_at:
                    raise Unresponsive(f"its daemon did not start (see {os.path.abspath(log_name)})")
                time.sleep(0.01)
            if switched_off:
                self.ask(*((session, ("session/control", {"action": "off"})) for session in switched_off))

    def _retire(self) -> list[str]:
        """Ends the daemon, if there is one. Returns its sessions that are off."""
        if not self.connect():
            return []
        sessions = self.ask(("", ("sessions/list", {})))[0]["sessions"]
        self.ask(("", ("shutdown", {})))
        # It removes its socket, and must not remove its successor's.
        give_up_at = time.monotonic() + ANSWER_TIMEOUT_S
        while os.path.lexists(self._name):
            if time.monotonic() > give_up_at:
                raise Unresponsive("its daemon from before the upgrade does not end")
            time.sleep(0.01)
        return [each["session"] for each in sessions if each["state"] == "off"]
