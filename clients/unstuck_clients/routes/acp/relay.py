"""Runs the agent, and carries bytes between it and the editor. Its stderr is ours, untouched."""

import math
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from unstuck.for_clients import load_config

from .agent_process import AgentProcess
from .line_splitter import LineSplitter
from .pipes import Reader, Writer
from .proxy import Proxy

_EXIT_GRACE_S = 3.0
_POLL_S = 0.02
# A signal that lands on another thread does not wake the main one, which alone runs its handler.
_SIGNAL_CHECK_S = 0.25
# A descendant may hold the agent's stdout open after the agent has exited.
_LAST_OUTPUT_S = 0.5


def relay(command: Sequence[str], flags: Mapping[str, Any]) -> int:
    jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
    signalled = threading.Event()

    def on_signal(_number: int, _frame: object) -> None:
        jobs.put(signalled.set)

    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGINT", "SIGHUP"):
            signal.signal(number, on_signal)
    try:
        agent = AgentProcess(command)
    except OSError as error:
        _log(f"cannot run {command[0]!r}: {error.strerror}")
        return 127 if isinstance(error, FileNotFoundError) else 126
    proxy = Proxy(lambda cwd: load_config(Path(cwd) if cwd else None, flags))
    return _Relay(agent, proxy, jobs).run(signalled)


class _Relay:
    """Threads only post jobs. Everything is decided on the main thread."""

    def __init__(
        self, agent: AgentProcess, proxy: Proxy, jobs: queue.SimpleQueue[Callable[[], None]]
    ) -> None:
        self._agent = agent
        self._proxy = proxy
        self._jobs = jobs
        self._status: int | None = None
        self._end_agent_at = math.inf
        self._output_ends_at = math.inf
        self._editor_left = self._output_ended = False
        if sys.platform != "win32":
            # A parent may hand down pipes that it made non-blocking.
            os.set_blocking(0, True)
            os.set_blocking(1, True)
        now = time.monotonic
        self._inward = LineSplitter(lambda line: proxy.from_editor(line, now()), proxy.out.to_agent)
        self._outward = LineSplitter(lambda line: proxy.from_agent(line, now()), proxy.out.to_editor)
        self._to_agent = Writer(agent.stdin.fileno(), lambda: None)
        self._to_editor = Writer(1, lambda: jobs.put(self._part))
        self._from_editor = Reader(0, lambda chunk: jobs.put(partial(self._editor_wrote, chunk)))
        self._from_agent = Reader(
            agent.stdout.fileno(), lambda chunk: jobs.put(partial(self._agent_wrote, chunk))
        )
        threading.Thread(target=lambda: jobs.put(partial(self._exited, agent.wait())), daemon=True).start()

    def run(self, signalled: threading.Event) -> int:
        while self._status is None or not (self._output_ended and self._to_editor.idle):
            self._step()
            if signalled.is_set():
                return self._leave_at_once()
        if self._editor_left:
            self._agent.end()
        return self._status

    def _leave_at_once(self) -> int:
        self._proxy.guarding = False
        self._agent.end()
        until = time.monotonic() + _LAST_OUTPUT_S
        while not (self._output_ended and self._to_editor.idle) and time.monotonic() < until:
            self._step(_POLL_S)
        return self._agent.wait()

    def _step(self, longest_s: float = _SIGNAL_CHECK_S) -> None:
        wait_s = min(self._proxy.deadline, self._end_agent_at) - time.monotonic()
        wait_s = min(wait_s, longest_s if self._status is None else _POLL_S)
        try:
            job = self._jobs.get(timeout=max(wait_s, 0))
        except queue.Empty:
            self._stop_waiting_for_output()
        else:
            job()
        self._proxy.tick(time.monotonic())
        self._send()
        if time.monotonic() >= self._end_agent_at:
            self._end_agent_at = math.inf
            self._agent.end()

    def _stop_waiting_for_output(self) -> None:
        if self._status is None or self._output_ended:
            return
        if not self._to_editor.idle:
            self._output_ends_at = time.monotonic() + _LAST_OUTPUT_S
        elif time.monotonic() >= self._output_ends_at:
            self._agent_wrote(b"")

    def _send(self) -> None:
        self._to_agent.write(self._inward.take())
        self._to_editor.write(self._outward.take())
        while self._proxy.out.to_log:
            _log(self._proxy.out.to_log.pop(0))

    def _editor_wrote(self, chunk: bytes) -> None:
        if chunk:
            self._inward.feed(chunk)
            self._send()
            self._to_agent.then(self._from_editor.delivered)
        else:
            self._inward.finish()
            self._part()

    def _agent_wrote(self, chunk: bytes) -> None:
        if chunk:
            self._outward.feed(chunk)
            self._send()
            self._to_editor.then(self._from_agent.delivered)
        else:
            self._outward.finish()
            self._output_ended = True
            # An agent that can no longer answer is of no use, and the editor must get to see the end.
            self._end_agent_at = min(self._end_agent_at, time.monotonic() + _EXIT_GRACE_S)

    def _part(self) -> None:
        """The editor has gone. With the agent's stdin closed, there is no way left to cancel or correct."""
        if self._editor_left:
            return
        self._editor_left = True
        self._proxy.guarding = False
        self._agent.tree.gather()
        self._send()
        self._to_agent.close(self._agent.stdin.close)
        self._end_agent_at = time.monotonic() + _EXIT_GRACE_S

    def _exited(self, status: int) -> None:
        self._status = status
        self._output_ends_at = time.monotonic() + _LAST_OUTPUT_S


def _log(text: str) -> None:
    with suppress(OSError):
        os.write(2, f"unstuck: {text}\n".encode(errors="replace"))
