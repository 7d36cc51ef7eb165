"""A reason to end the command, and the choice of the moment."""

import math
from dataclasses import dataclass

from unstuck_protocol.events import Corrected, Detected, Reorient, Stopped
from unstuck_protocol.reports import Prompt, Report, RunEnd, StreamDelta, ToolResult, TurnEnd

# Time for the host to save the last result, or to finish by itself.
SETTLE_S = 0.5
# A call under way, such as an edit made in parallel, is not cut in half unless it takes longer than this.
CALL_S = 10.0


@dataclass
class PendingCut:
    detected: Detected | None
    event: Corrected | Stopped | Reorient
    session: str
    at: float
    # It is void if the agent ends with success instead of going on.
    lenient: bool
    in_turn: bool
    went_on: bool = False
    finished: bool = False

    def follow(self, report: Report) -> None:
        """Notes what the agent does afterwards. The other calls of the same turn were already decided on."""
        if isinstance(report, TurnEnd) and report.session == self.session:
            self.in_turn = False
        acts = isinstance(report, Prompt | ToolResult) and not self.in_turn
        if acts or (self.finished and isinstance(report, StreamDelta | RunEnd)):
            self.went_on, self.finished = True, False

    def run_ended(self, report: RunEnd, *, answered: bool) -> None:
        """A host may also claim success when it is told to quit, but then it has given no answer."""
        succeeded = answered and not report.error and not report.interrupted
        self.finished = self.lenient and succeeded and not self.went_on

    def cut_at(self, *, call_under_way: bool) -> float:
        if self.finished:
            return math.inf
        if self.went_on or not self.lenient:
            return self.at
        return self.at + (CALL_S if call_under_way else SETTLE_S)
