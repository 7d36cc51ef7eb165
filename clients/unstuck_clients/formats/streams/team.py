"""A stream in which subagents speak among the main agent's records. Each has a session of its own."""

from unstuck_protocol import Channel, Report, SessionClose

from ..builder import ReportBuilder
from ..fields import Tokens
from .translator import MAIN, Translator

MAX_SUBAGENTS = 64


class Speaker(ReportBuilder):
    """An agent and its current message, which may come as deltas and again in whole blocks."""

    def __init__(self, session: str, reports: list[Report] | None = None) -> None:
        super().__init__(session, reports)
        self.message_id = ""
        self.streamed: set[Channel] = set()
        # Deltas have come since the last whole block, which the next one will repeat.
        self.ahead = False
        self.tokens = Tokens()

    def begin_message(self, message_id: str) -> None:
        self.end_turn()
        self.message_id, self.streamed, self.tokens = message_id, set(), Tokens()


class TeamTranslator(Translator):
    def __init__(self) -> None:
        super().__init__()
        self._agent: Speaker = Speaker(MAIN)
        self._subagents: dict[str, Speaker] = {}

    def finish(self) -> list[Report]:
        for session in list(self._subagents):
            self._close(session)
        return super().finish()

    def awaits_results(self, session: str) -> bool:
        agent = self._agent if session == MAIN else self._subagents.get(session)
        return bool(agent and agent.open_calls)

    def _speaker(self, name: str) -> Speaker:
        """With no name, the main agent."""
        if not name:
            return self._agent
        if name not in self._subagents and len(self._subagents) >= MAX_SUBAGENTS:
            self._close(next(iter(self._subagents)))
        # Put back last, so that the first is the longest silent.
        agent = self._subagents[name] = self._subagents.pop(name, Speaker(name, self._agent.reports))
        agent.now = self._agent.now
        return agent

    def _close(self, session: str) -> None:
        if agent := self._subagents.pop(session, None):
            agent.break_off()
            agent.reports.append(SessionClose(session))
