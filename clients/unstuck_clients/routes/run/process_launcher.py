"""The real launcher: one process at a time, its pipes, our signals and the clock."""

import math
import os
import select
import signal
import subprocess
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from ...enclosing_run import RUN
from ...hosts.command_line import for_any_host, prints_host_stream, supervised
from ..process_tree import ProcessTree
from .inner_stops import InnerStop, InnerStops
from .launcher import Exited, Interrupted, News, Output
from .output_queue import STDERR, STDOUT, OutputQueue
from .replayed_input import ReplayedInput
from .restored_output import RestoredOutput
from .strays import Strays
from .terminal import Terminal

GRACE_S = 5.0
# How long a process that the command left behind may keep its pipes open, or a killed one take to go.
_LINGER_S = 1.0
_POLL_S = 0.05
_CHUNK = 1024 * 1024
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class ProcessLauncher:
    def __init__(self, output: OutputQueue, restored: RestoredOutput | None, *, replays_input: bool) -> None:
        self._output = output
        self._restored = restored
        self._inner_stops = InnerStops()
        self._strays = Strays(self._inner_stops.path)
        self._tree = ProcessTree()
        self._terminal = Terminal()
        self._input = ReplayedInput() if replays_input and not os.isatty(0) else None
        self._clock_offset = time.time() - time.monotonic()
        self._news: deque[News] = deque()
        self._process: subprocess.Popen[bytes] | None = None
        self._pipes: dict[int, int] = {}
        self._kill_at = self._abandon_pipes_at = math.inf
        self._stdout_was_open = True
        self._is_seen = False
        self._signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        for number in (*_ENDING_SIGNALS, signal.SIGCHLD):
            # What `nohup` ignores stays ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: None)

    def now(self) -> float:
        return self._clock_offset + time.monotonic()

    def start(self, argv: Sequence[str], *, resumed: bool) -> None:
        stdin = None
        if resumed and not os.isatty(0):
            # Hosts would add what is left of it to our message.
            stdin = os.open(os.devnull, os.O_RDONLY)
        elif self._input:
            stdin = self._input.open()
        (out, their_out), (err, their_err) = os.pipe(), os.pipe()
        self._pipes = {out: STDOUT, err: STDERR}
        self._kill_at = self._abandon_pipes_at = math.inf
        env = os.environ | for_any_host(RUN, self._inner_stops.path)
        self._is_seen = prints_host_stream(argv)
        env |= supervised() if self._is_seen else {}
        try:
            self._process = subprocess.Popen(
                argv,
                stdin=stdin,
                stdout=their_out,
                stderr=their_err,
                env=env,
                process_group=0,
                close_fds=False,
            )
        finally:
            for fd in filter(None, (stdin, their_out, their_err)):
                os.close(fd)
        self._tree.adopt(self._process.pid, leads_group=True)

    def wait(self, deadline: float) -> News:
        while not self._news:
            self._poll(deadline)
            if not self._news and self.now() >= deadline:
                return Output(b"") if self._process and self._output.waiting_for else None
        return self._news.popleft()

    def end(self, signal: int) -> None:
        """Asked again, it kills at once."""
        if self._kill_at == math.inf:
            self._kill_at = self.now() + GRACE_S
            self._tree.send(signal)
        else:
            self._kill_at = min(self._kill_at, self.now())

    def inner_stop(self) -> InnerStop | None:
        """Inside an agent that we see for ourselves, a stop is that of some other agent."""
        return None if self._is_seen else self._inner_stops.first()

    def print_answer(self, stop: str | None = None) -> None:
        if self._restored:
            self._restored.answer(stop)

    def end_leftovers(self) -> None:
        """Not done for a correction: the resumed agent counts on the servers that it started."""
        self._tree.include(self._strays.find())
        if self._tree.gather():
            self.end(signal.SIGTERM)
            while self._is_dying():
                time.sleep(_POLL_S)

    def close(self, *, halted: bool) -> None:
        """Writes out the rest. A halt also ends what the launches left, and waits little for a reader."""
        if halted:
            self.end_leftovers()
        self._inner_stops.close()
        self._terminal.take_back()
        self._process, self._pipes = None, {}
        deadline = self.now() + GRACE_S if halted else math.inf
        self._news.clear()
        while self._output.waiting_for and not self._news and self.now() < deadline:
            self._poll(deadline)
        # If stdout is what stalls, our last line can still get out.
        self._output.drop(STDOUT)

    def _poll(self, deadline: float) -> None:
        output, process = self._output, self._process
        ending = process and (self._kill_at < math.inf or process.returncode is not None)
        timeout = max(0.0, min(deadline - self.now(), _POLL_S if ending else 3600.0))
        # While our reader lags, so does the command. One that is being ended must be free to say its last.
        held_up = output.waiting_for and not (self._kill_at < math.inf and output.queued < 16 * _CHUNK)
        sources = [] if held_up else list(self._pipes)
        ready = select.select([self._signals, *sources], output.waiting_for, [], timeout)[0]
        output.flush()
        for fd in ready:
            if fd == self._signals:
                self._news += [Interrupted(each) for each in os.read(fd, 256) if each in _ENDING_SIGNALS]
            else:
                self._pass_on(fd)
        if self._stdout_was_open and STDOUT in output.closed:
            self._stdout_was_open = False
            self._news.append(Interrupted(signal.SIGPIPE))
        if process:
            self._reap(process)
            self._conclude(process)

    def _pass_on(self, fd: int) -> None:
        if data := os.read(fd, _CHUNK):
            if self._restored and self._pipes[fd] == STDOUT:
                self._restored.write(data)
            else:
                self._output.write(self._pipes[fd], data)
            self._news.append(Output(data, stderr=self._pipes[fd] == STDERR))
        else:
            os.close(fd)
            del self._pipes[fd]

    def _reap(self, process: subprocess.Popen[bytes]) -> None:
        """The orphans that come to us are reaped too."""
        with suppress(ChildProcessError):
            while (changed := os.waitpid(-1, os.WNOHANG | os.WUNTRACED))[0]:
                if changed[0] == process.pid and process.returncode is None:
                    self._changed(process, changed[1])

    def _changed(self, process: subprocess.Popen[bytes], state: int) -> None:
        if os.WIFSTOPPED(state):
            self._terminal.command_stopped(process.pid, os.WSTOPSIG(state))
        else:
            process.returncode = os.waitstatus_to_exitcode(state)
            self._abandon_pipes_at = self.now() + _LINGER_S
            # Ctrl-C goes only to whoever has the terminal.
            if self._terminal.take_back() and _status(process) == 128 + signal.SIGINT:
                self._news.append(Interrupted(signal.SIGINT))

    def _conclude(self, process: subprocess.Popen[bytes]) -> None:
        # The supervisor hears all other news first, since it may want the rest of the group ended.
        if self._is_dying() or process.returncode is None or self._news:
            return
        if self._output.waiting_for and self._kill_at == math.inf:
            return
        if self._pipes and self.now() < self._abandon_pipes_at:
            return
        for fd in select.select(list(self._pipes), [], [], 0)[0]:
            self._pass_on(fd)
        while self._pipes:
            os.close(self._pipes.popitem()[0])
        if self._restored:
            self._restored.end_launch()
        self._tree.release_group()
        self._process, self._kill_at = None, math.inf
        self._news.append(Exited(_status(process)))

    def _is_dying(self) -> bool:
        if self._kill_at == math.inf:
            return False
        if self.now() >= self._kill_at:
            self._tree.send(signal.SIGKILL)
        return self.now() < self._kill_at + _LINGER_S and bool(self._tree.gather())


def _status(process: subprocess.Popen[bytes]) -> int:
    return 128 - process.returncode if process.returncode < 0 else process.returncode
