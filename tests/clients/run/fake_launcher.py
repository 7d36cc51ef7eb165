"""Runs the supervisor on a fake clock, against commands that are lists of what they do."""

import math
from collections import deque
from dataclasses import dataclass

from tests.clients.streams.records import lines
from unstuck.for_clients import Config
from unstuck_clients.routes.run.launcher import Exited, Interrupted, Output
from unstuck_clients.routes.run.plan import Plan
from unstuck_clients.routes.run.supervisor import Supervisor

HANG = 1e6


@dataclass
class Launch:
    argv: list
    at: float
    ended_at: float | None = None


class FakeLauncher:
    """A command's steps are seconds to wait, records or bytes to print, and news; it then exits with 0.

    Once told to end, it takes the steps in `last_steps` instead. The last command is repeated as needed.
    """

    def __init__(self, commands, signal_at, last_steps):
        self.time = 0.0
        self.launches = []
        self.signals = []
        self._commands = commands
        self._signal_at = signal_at
        self._last_steps = last_steps
        self._steps = deque()

    def now(self):
        return self.time

    def start(self, argv, *, resumed):
        command = self._commands[min(len(self.launches), len(self._commands) - 1)]
        self.launches.append(Launch(list(argv), self.time))
        assert len(self.launches) < 1000
        if isinstance(command, OSError):
            raise command
        self._steps = deque([*command, Exited(0)])

    def inner_stop(self):
        return None

    def print_answer(self, stop=None):
        pass

    def end(self, signal):
        self.signals.append(signal)
        self.launches[-1].ended_at = self.time
        self._steps = deque([*self._last_steps, Exited(128 + signal)])

    def wait(self, deadline):
        while not self._steps or isinstance(self._steps[0], int | float):
            due = self.time + self._steps.popleft() if self._steps else math.inf
            self.time = max(self.time, min(due, deadline, self._signal_at))
            if self.time < due < math.inf:
                self._steps.appendleft(due - self.time)
            if self.time >= self._signal_at:
                self._signal_at = math.inf
                return Interrupted(2)
            if self.time >= deadline:
                return None
        step = self._steps.popleft()
        if isinstance(step, Exited):
            self._steps.clear()
        if isinstance(step, dict | list):
            step = lines(step if isinstance(step, list) else [step])
        return Output(step) if isinstance(step, bytes) else step


class Run:
    def __init__(self, argv, *commands, settings=None, signal_at=math.inf, last_steps=(), **options):
        self.launcher = FakeLauncher(commands, signal_at, last_steps)
        self.events = []
        config = Config({"unattended": True, "retry_jitter": 0.0, **(settings or {})})
        outcome = Supervisor(Plan(argv, **options), config, self.launcher, self.events.append).run()
        self.status, self.launches = outcome.status, self.launcher.launches
        self.rule = outcome.stop and outcome.stop.kind
        self.types = [event.__struct_config__.tag for event in self.events]
        self.starts = [launch.at for launch in self.launches]
