"""Follows a correction on its way to the model, so that nothing else is sent ahead of it."""

import math

from unstuck_protocol import RunEnd

# Not every host reports what it injects. When a run ends by itself first, this is how long we wait to hear.
GRACE_S = 10.0


class Delivery:
    def __init__(self) -> None:
        self.unsent = False
        self.assumed_sent_at = math.inf
        # We asked for a cut, or the correction is to steer the run, and that run has not ended yet.
        self._cut = self._steers = False
        self._this_turn = False

    def corrected(self, *, abort: bool, run_ended_at: float | None) -> None:
        self.unsent = True
        self._cut = abort
        self._this_turn = run_ended_at is None
        self._steers = self._this_turn and not abort
        self.assumed_sent_at = math.inf if run_ended_at is None else run_ended_at + GRACE_S

    def prompted(self) -> None:
        """The cut run's end may still follow."""
        self.unsent = self._steers = False

    def went_on(self) -> None:
        self.unsent = self._cut = self._steers = False

    def called(self) -> None:
        """A cut that comes too late lets calls through, so only a steering message is known to be in."""
        if self._steers:
            self.went_on()

    def holds_turn(self) -> bool:
        """At the end of a turn: is the correction still the next thing for the model to read?"""
        this_turn, self._this_turn = self._this_turn, False
        return this_turn or (self.unsent and not self._steers)

    def continues_run(self, report: RunEnd, now: float) -> bool:
        """At the end of a run: is this only a break, after which the correction carries it on?"""
        by_itself = not (report.interrupted or report.failed)
        ours = self._cut and (self.unsent or bool(report.interrupted))
        continues = ours or (self._steers and by_itself)
        self._cut = self._steers = self._this_turn = False
        self.unsent &= continues
        self.assumed_sent_at = now + GRACE_S if by_itself else math.inf
        return continues
