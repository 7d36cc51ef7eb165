"""Sums up each run, and feeds the runs of one epoch to the rules."""

from collections import deque
from heapq import nsmallest

from unstuck_protocol import Detection, RunEnd, Settings

from ..evidence.calls.request import call_key
from ..evidence.gist import Wording
from ..evidence.runs.exchange import Exchange
from ..evidence.runs.reply_text import ReplyText
from ..evidence.runs.run import FinishedRun, error_key
from ..evidence.runs.stance import Stance, stance_of
from .arbiter import arbitrate
from .runs import RunRule

# Of a run with more distinct calls than this, those with the smallest keys stand for all.
_MAX_ACTIONS = 128
_SILENCE = ReplyText().read()


class RunWatch:
    def __init__(self, settings: Settings, exchange: Exchange) -> None:
        self._exchange = exchange
        self._rules = [rule(settings) for rule in RunRule.ranked(settings)]
        self._runs: deque[FinishedRun] = deque(maxlen=settings.window_runs)
        self._host_streams_text = False
        self._host_reports_calls = False
        self.start(0, continued=False)

    def start(self, step: int, continued: bool) -> None:
        self.settled = False  # the run has ended without stalling
        self.answered = False  # and it made calls, and replied
        self.stalled = False
        self.rested_s = 0.0  # between its end and the next report
        self._step = step
        self._continued = continued
        self._reply: ReplyText | None = None
        self._last_reply = _SILENCE
        self._actions: set[int] = set()
        self._fresh_results = False

    def said(self, block: str) -> None:
        self._host_streams_text |= bool(block)
        if self._reply is None:
            if not block.strip():
                return
            self._reply = ReplyText()
        self._reply.add(block)

    def response_ended(self) -> None:
        """Hashes what is left of its text, so that none is kept."""
        if self._reply is not None:
            self._last_reply, self._reply = self._reply.read(), None

    def acted(self, key: int, progressed: bool) -> None:
        self._host_reports_calls = True
        self._fresh_results |= progressed
        if progressed:
            self._exchange.clear()
        self._actions.add(key)
        if len(self._actions) > _MAX_ACTIONS:
            self._actions.remove(max(self._actions))

    def outcome(self, report: RunEnd) -> Wording:
        """The report's outcome, else the last visible text of this run."""
        return self._read_outcome(report)[0]

    def end(self, report: RunEnd) -> Detection | None:
        run = self._summarize(report)
        stalls = run.error or run.stance & (Stance.BLOCKED | Stance.PROMISES)
        self.answered = bool(run.actions and run.outcome.key and not stalls)
        self.stalled = bool(stalls) or (run.text_known and not (run.outcome.key or run.actions))
        self.settled = not self.stalled
        self._runs.append(run)
        runs = list(self._runs)
        chosen = arbitrate((rule, rule.see(runs)) for rule in self._rules)
        detection = chosen[1] if chosen else None
        if detection and detection.evidence == "strong":
            self.forget()
        return detection

    def forget(self) -> None:
        self._runs.clear()

    def _read_outcome(self, report: RunEnd) -> tuple[Wording, Stance]:
        if report.outcome:
            return Wording.of(report.outcome), stance_of(report.outcome)
        return self._last_reply

    def _summarize(self, report: RunEnd) -> FinishedRun:
        outcome, stance = self._read_outcome(report)
        listed = {call_key(action.name, action.args) for action in report.actions or ()}
        actions = frozenset(nsmallest(_MAX_ACTIONS, listed or self._actions))
        known_actions = frozenset().union(*(run.actions for run in self._runs))
        error = error_key(report)
        waiting = bool(actions) and not (error or self._fresh_results) and Stance.WAITING in stance
        waited_before = self._runs[-1].waited if self._runs else 0
        self._host_reports_calls |= report.actions is not None
        fresh_actions = not self._actions and not actions <= known_actions
        if fresh_actions:
            self._exchange.clear()
        return FinishedRun(
            step=self._step,
            continued=self._continued,
            outcome=outcome,
            stance=stance,
            error=error,
            actions=actions,
            text_known=report.outcome is not None or self._host_streams_text,
            calls_known=self._host_reports_calls,
            fresh_results=self._fresh_results,
            fresh_actions=fresh_actions,
            new_words=self._exchange.replied(outcome),
            waited=waited_before + 1 if waiting else 0,
        )
