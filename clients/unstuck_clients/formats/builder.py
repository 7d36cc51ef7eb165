"""Puts one agent's words and calls in the protocol's order: response, results, end of turn, end of run."""

import json
from collections import deque
from typing import Any, NamedTuple

from unstuck.for_clients import MARKER
from unstuck_protocol import ContextCompacted, Prompt, RunEnd, StreamDelta, StreamEnd, ToolResult, TurnEnd
from unstuck_protocol.reports import Channel, Origin, Report

from .content import flatten
from .fields import Tokens

MAX_OPEN_CALLS = 256
MAX_OUTCOME_CHARS = 100_000
# A call that is over this soon did not wait for a person's approval.
UNASKED_S = 1.0
# A host may put a label such as "Stop hook feedback:" before a hook's words.
_LABEL_CHARS = 100


class RequestedCall(NamedTuple):
    id: str
    name: str
    args: Any
    # The arguments as the model wrote them, where the format keeps that.
    written: str | None = None
    began: float | None = None


class ReportBuilder:
    """Serves streams and finished conversations alike. Several builders may fill one list of `reports`."""

    def __init__(self, session: str, reports: list[Report] | None = None) -> None:
        self.session = session
        self.reports = [] if reports is None else reports
        self.open_calls: dict[str, deque[RequestedCall]] = {}
        self.unmatched_results = 0
        self.running = False
        # A reader that knows the time of the record at hand sets it here, and calls are timed by it.
        self.now: float | None = None
        # The time from a call to its result may include a person's approval.
        self.may_ask = False
        self._ids_of_turn: deque[str] = deque()
        self._responding = self._in_turn = self._mid_task = self._answered = self._acted = False
        self._outcome = ""
        self._injected: str | None = None
        self._failure: tuple[str, int | None] | None = None

    @property
    def mid_task(self) -> bool:
        """The last response made calls, so another will follow it."""
        return self._mid_task

    def take(self) -> list[Report]:
        """The reports since the last call."""
        taken, self.reports[:] = self.reports[:], []
        return taken

    def prompt(self, text: str | None, origin: Origin | None = None, *, steers: bool = False) -> None:
        """With `steers`, a prompt that comes between two tool turns joins the run under way.

        None stands for a prompt that the format does not show, which may be a new instruction.
        """
        self.end_turn()
        if not (steers and self._mid_task and not self._failure):
            self.infer_run_end()
        self._add(Prompt(self.session, text or "", origin, False if text is None else None))
        self.running, self._injected, self._outcome = True, None, ""

    def injected(self, text: str) -> None:
        """What the host added to the context. It is a prompt only if it alone sets the agent going.

        Our own message always is, once the turn is over: the core must know what the agent was offered.
        """
        if (ours := text.find(MARKER, 0, _LABEL_CHARS)) >= 0:
            self._injected = text[ours:]
        elif self._injected and self._injected.startswith(MARKER):
            pass
        elif not self.running or (self._answered and not self._mid_task):
            self.end_turn()
            self._injected = text

    def begin_response(self) -> None:
        self.end_turn()
        # Calls with no id are answered in order, and only within their turn.
        self.open_calls.pop("", None)
        self._respond()

    def continue_response(self) -> None:
        """For a format that spreads one response over several records."""
        if not self._responding:
            self.begin_response()

    def say(self, channel: Channel, text: str) -> None:
        if not text:
            return
        if not self._responding:
            self._respond()
        if channel == "text":
            self._outcome += text[: MAX_OUTCOME_CHARS - len(self._outcome)]
        self._add(StreamDelta(self.session, channel, text))

    def call(self, call: RequestedCall) -> None:
        """A call of the response under way, whose arguments are judged as the model's text too."""
        self.continue_response()
        written = json.dumps(call.args, ensure_ascii=False) if call.written is None else call.written
        self.say("tool_args", written)
        if not self._mid_task:
            self._make_room()
            # Some providers use the same id in every turn.
            self.open_calls.pop(call.id, None)
        self.open_calls.setdefault(call.id, deque()).append(call._replace(began=self.now))
        self._ids_of_turn.append(call.id)
        self._mid_task = self._acted = True

    def announce(self, call_id: str, name: str, args: object) -> None:
        """A call in a stream. It may be announced again, with more detail."""
        self._make_room()
        began = self.open_calls[call_id][0].began if call_id in self.open_calls else self.now
        self.open_calls[call_id] = deque([RequestedCall(call_id, name, args, began=began)])
        self.running = self._in_turn = self._mid_task = self._acted = True

    def name_of(self, call_id: str) -> str:
        """The tool of a call that awaits its result."""
        return calls[0].name if (calls := self.open_calls.get(call_id)) else ""

    def started(self, call_id: str) -> None:
        """The call begins to run only now."""
        if calls := self.open_calls.get(call_id):
            calls[0] = calls[0]._replace(began=self.now)

    def spent(self, tokens: Tokens | None) -> None:
        """What the last response cost. No report carries it."""

    def result(
        self,
        call_id: str,
        content: object,
        error: bool | None = None,
        digest: str | None = None,
        duration_s: float | None = None,
    ) -> None:
        """`error` is False only for a stated success, which a command that merely ran is not.

        A result whose call is unknown is no evidence: all such calls would look alike.
        """
        if call_id not in self.open_calls:
            # Where either side lacks an id, order decides.
            call_id = "" if call_id else self._next_unanswered()
        if not (calls := self.open_calls.get(call_id)):
            self.unmatched_results += 1
            return
        call = calls.popleft()
        if not calls:
            del self.open_calls[call_id]
        self.end_response()
        text, attached = flatten(content)
        took = self._elapsed(call) if duration_s is None else duration_s
        self._add(ToolResult(self.session, call.name, call.args, text, error, digest or attached, took))
        self._in_turn = True
        if not self.open_calls:
            self.end_turn()

    def compacted(self) -> None:
        self.end_turn()
        self._add(ContextCompacted(self.session))

    def failed(self, error: str, status: int | None = None) -> None:
        """The run ends with this error, unless the host retries and a response follows."""
        self.end_turn()
        # Our own message began a run, even if no response ever comes.
        if not self.running and self._injected and self._injected.startswith(MARKER):
            self.prompt(self._injected, "host")
        self._failure = error or "error", status

    def end_response(self) -> None:
        if self._responding:
            self._responding = False
            self._add(StreamEnd(self.session))

    def end_turn(self) -> None:
        self.end_response()
        if self._in_turn:
            self._in_turn = False
            self._add(TurnEnd(self.session))

    def end_run(
        self, error: str | None = None, status: int | None = None, *, interrupted: bool = False
    ) -> None:
        """The host says that the run is over."""
        self.end_turn()
        self._add(RunEnd(self.session, self._outcome, error, status, interrupted=interrupted or None))
        self.break_off()

    def infer_run_end(self, *, interrupted: bool = False) -> None:
        """For a conversation that shows every call. A prompt that got no response at all was no run."""
        self.end_turn()
        if self.running and (self._answered or self._failure or interrupted):
            error, status = self._failure or (None, None)
            outcome = self._outcome if self._answered else None
            actions: list[Any] | None = None if self._acted else []
            self._add(RunEnd(self.session, outcome, error, status, actions, interrupted or None))
        self._leave_run()

    def break_off(self) -> None:
        """The output ends, perhaps in the middle of a run."""
        self.end_response()
        self.open_calls.clear()
        self._leave_run()

    def _elapsed(self, call: RequestedCall) -> float | None:
        if call.began is None or self.now is None or self.now < call.began:
            return None
        elapsed = round(self.now - call.began, 3)
        return None if self.may_ask and elapsed > UNASKED_S else elapsed

    def _leave_run(self) -> None:
        self.running = self._in_turn = self._answered = self._acted = self._mid_task = False
        self._outcome, self._failure = "", None

    def _respond(self) -> None:
        if self._injected is not None:
            self.prompt(self._injected, "host", steers=True)
        self._ids_of_turn.clear()
        self._outcome, self._failure, self._mid_task = "", None, False
        self._responding = self._in_turn = self.running = self._answered = True

    def _make_room(self) -> None:
        while len(self.open_calls) >= MAX_OPEN_CALLS:
            del self.open_calls[next(iter(self.open_calls))]

    def _next_unanswered(self) -> str:
        while self._ids_of_turn and self._ids_of_turn[0] not in self.open_calls:
            self._ids_of_turn.popleft()
        return self._ids_of_turn[0] if self._ids_of_turn else ""

    def _add(self, report: Report) -> None:
        self.reports.append(report)
