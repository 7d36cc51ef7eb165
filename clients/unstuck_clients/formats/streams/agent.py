"""Puts one agent's words and calls in the protocol's order: response, results, end of turn, end of run."""

from collections.abc import Iterator

from unstuck_protocol import Channel, Prompt, Report, RunEnd, StreamDelta, StreamEnd, ToolResult, TurnEnd

from .translator import MAIN, Translator

MAX_OPEN_CALLS = 256
MAX_OUTCOME_CHARS = 100_000


class Agent:
    def __init__(self, session: str) -> None:
        self.session = session
        self.running = False
        self.open_calls: dict[str, tuple[str, object]] = {}
        self._responding = False
        self._in_turn = False
        self._outcome: list[str] = []
        self._outcome_chars = 0

    def prompt(self, text: str | None) -> Iterator[Report]:
        """None stands for a prompt that the stream does not show, which may be a new instruction."""
        yield from self.end_turn()
        self.running = True
        self._clear_outcome()
        yield Prompt(self.session, text or "", continuation=None if text else False)

    def say(self, channel: Channel, text: str) -> Iterator[Report]:
        if not text:
            return
        if not self._responding:
            self._clear_outcome()
        self.running = self._in_turn = self._responding = True
        if channel == "text" and self._outcome_chars < MAX_OUTCOME_CHARS:
            self._outcome.append(text[: MAX_OUTCOME_CHARS - self._outcome_chars])
            self._outcome_chars += len(text)
        yield StreamDelta(self.session, channel, text)

    def end_response(self) -> Iterator[Report]:
        if self._responding:
            self._responding = False
            yield StreamEnd(self.session)

    def call(self, call_id: str, name: str, args: object) -> None:
        if len(self.open_calls) >= MAX_OPEN_CALLS:
            del self.open_calls[next(iter(self.open_calls))]
        self.running = self._in_turn = True
        self.open_calls[call_id] = name, args

    def result(self, call_id: str, text: str, error: bool) -> Iterator[Report]:
        """The result of a call that was never announced cannot be compared with any other."""
        if call_id not in self.open_calls:
            return
        name, args = self.open_calls.pop(call_id)
        yield from self.end_response()
        yield ToolResult(self.session, name, args, text, error)
        self._in_turn = True
        if not self.open_calls:
            yield from self.end_turn()

    def end_turn(self) -> Iterator[Report]:
        yield from self.end_response()
        if self._in_turn:
            self._in_turn = False
            yield TurnEnd(self.session)

    def end_run(
        self, error: str | None = None, status: int | None = None, *, interrupted: bool = False
    ) -> Iterator[Report]:
        yield from self.end_turn()
        self.running = False
        self.open_calls.clear()
        yield RunEnd(self.session, "".join(self._outcome), error, status, interrupted=interrupted or None)
        self._clear_outcome()

    def break_off(self) -> Iterator[Report]:
        """The output ends in the middle of a run."""
        yield from self.end_response()
        self.running = self._in_turn = False
        self.open_calls.clear()

    def _clear_outcome(self) -> None:
        self._outcome, self._outcome_chars = [], 0


class HostStream(Translator):
    """The stream of a host with one main agent."""

    def __init__(self) -> None:
        super().__init__()
        self._agent = Agent(MAIN)

    def finish(self) -> list[Report]:
        return list(self._agent.break_off())

    def awaits_results(self, session: str) -> bool:
        return bool(self._agent.open_calls)
