"""Talks to the user's daemon, and starts it when there is none. The working folder is the runtime folder."""

# ruff: noqa: PTH100, PTH123
import fcntl
import json
import os
import socket
import time

from ...enclosing_run import outside_any_run
from ...launch import own_command
from .reports import Json, Message
from .runtime import LOG, SOCKET, Fault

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
    def __init__(self) -> None:
        self.found_dead = False
        self._socket: socket.socket | None = None

    def connect(self) -> bool:
        """False if no daemon is listening."""
        candidate = socket.socket(socket.AF_UNIX)
        candidate.settimeout(ANSWER_TIMEOUT_S)
        try:
            if os.lstat(SOCKET).st_uid != os.getuid():
                raise Fault(f"{os.path.abspath(SOCKET)} belongs to another user; remove it")
            candidate.connect(SOCKET)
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

    def _exchange(self, line: bytes, timeout_s: float) -> list[Json] | None:
        if self._socket is None and not self.connect():
            self._start()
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
            if self.connect():
                return
            # A daemon that exits by itself takes its socket with it.
            self.found_dead = os.path.lexists(SOCKET)
            path = os.path.abspath(SOCKET)
            address = path if len(os.fsencode(path)) <= _MAX_ADDRESS_BYTES else SOCKET
            with open(LOG, "wb") as log:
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
                    raise Unresponsive(f"its daemon did not start (see {os.path.abspath(LOG)})")
                time.sleep(0.01)
