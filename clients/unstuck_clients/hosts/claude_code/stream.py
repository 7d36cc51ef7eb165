"""`claude -p --output-format stream-json`, with or without `--include-partial-messages`."""

from unstuck_protocol import Channel, Report, SessionClose

from ...formats.apis.deltas import messages_deltas
from ...formats.apis.parts import add_streamed_response
from ...formats.builder import ReportBuilder
from ...formats.content import text_of
from ...formats.fields import Record, Tokens, as_record, as_text, count, tokens_of
from ...formats.streams.translator import MAIN, Translator
from .results import add_results

MAX_SUBAGENTS = 64


class _Speaker(ReportBuilder):
    """An agent and its current message, which comes as one record for each block."""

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


class ClaudeCodeStream(Translator):
    format = "claude-code"

    def __init__(self) -> None:
        super().__init__()
        self._agent: _Speaker = _Speaker(MAIN)
        self._subagents: dict[str, _Speaker] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        # Saved transcripts have the same types, and spell it `sessionId`.
        kinds = ("system", "stream_event", "assistant", "user")
        return record.get("type") in kinds and "session_id" in record and "sessionId" not in record

    def finish(self) -> list[Report]:
        for session in list(self._subagents):
            self._close(session)
        return super().finish()

    def awaits_results(self, session: str) -> bool:
        agent = self._agent if session == MAIN else self._subagents.get(session)
        return bool(agent and agent.open_calls)

    def _translate(self, record: Record) -> None:
        agent = self._agent
        if parent := as_text(record.get("parent_tool_use_id")):
            if parent not in self._subagents and len(self._subagents) >= MAX_SUBAGENTS:
                self._close(next(iter(self._subagents)))
            # Put back last, so that the first is the longest silent.
            agent = self._subagents[parent] = self._subagents.pop(parent, _Speaker(parent, agent.reports))
            agent.now = self._agent.now
        else:
            self.conversation = as_text(record.get("session_id")) or self.conversation
        match record.get("type"):
            case "system":
                self._system(agent, record)
            case "stream_event":
                self._event(agent, as_record(record.get("event")))
            # The host words an API error as a message of the model's; `result` repeats it.
            case "assistant" if not record.get("error"):
                self._assistant(agent, as_record(record.get("message")))
            case "user":
                self._user(agent, record)
            case "result":
                _result(agent, record)

    def _system(self, agent: _Speaker, record: Record) -> None:
        match record.get("subtype"):
            case "init":
                agent.prompt(None, steers=True)
            case "compact_boundary":
                agent.compacted()
            case "task_notification":
                self._close(as_text(record.get("tool_use_id")))

    def _event(self, agent: _Speaker, event: Record) -> None:
        match event.get("type"):
            case "message_start":
                message = as_record(event.get("message"))
                agent.begin_message(as_text(message.get("id")))
                self._count(agent, message.get("usage"))
            case "content_block_delta":
                for channel, text in messages_deltas(event):
                    agent.streamed.add(channel)
                    agent.ahead = True
                    agent.say(channel, text)
            case "message_delta":
                self._count(agent, event.get("usage"))
            case "message_stop":
                agent.end_response()

    def _assistant(self, agent: _Speaker, message: Record) -> None:
        message_id = as_text(message.get("id"))
        if message_id and message_id != agent.message_id and not agent.ahead:
            agent.begin_message(message_id)
        agent.message_id, agent.ahead = message_id, False
        self._count(agent, message.get("usage"))
        add_streamed_response(agent, message.get("content"), agent.streamed)

    def _user(self, agent: _Speaker, record: Record) -> None:
        # In the middle of a run, text is the host's own: a skill, a summary, a hook's feedback.
        if not add_results(agent, record) and not agent.running:
            agent.prompt(text_of(as_record(record.get("message")).get("content")) or None)

    def _count(self, agent: _Speaker, usage: object) -> None:
        """Each record of a message repeats its usage so far."""
        before, now = agent.tokens, tokens_of(usage) or agent.tokens
        agent.tokens = Tokens(max(before.read, now.read), max(before.written, now.written))
        self.tokens = self.tokens.plus(agent.tokens.since(before))

    def _close(self, session: str) -> None:
        if agent := self._subagents.pop(session, None):
            agent.break_off()
            agent.reports.append(SessionClose(session))


def _result(agent: ReportBuilder, record: Record) -> None:
    subtype = as_text(record.get("subtype")) or "success"
    if subtype == "success" and not record.get("is_error"):
        agent.end_run()
        return
    errors = record.get("errors")
    listed = "; ".join(map(as_text, errors)) if isinstance(errors, list) else ""
    error = as_text(record.get("result")) or listed or subtype
    status = count(record.get("api_error_status")) or None
    # The other subtypes are the host's own doing, such as its limits on turns and cost.
    by_provider = subtype == "success" or status or "API Error" in error
    agent.end_run(error, status, interrupted=not by_provider)


TRANSLATOR = ClaudeCodeStream
