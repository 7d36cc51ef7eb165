"""`claude -p --output-format stream-json`, with or without `--include-partial-messages`."""

from ...formats.apis.deltas import messages_deltas
from ...formats.apis.parts import add_streamed_response
from ...formats.builder import ReportBuilder
from ...formats.content import text_of
from ...formats.fields import Record, Tokens, as_record, as_text, count, tokens_of
from ...formats.streams.team import Speaker, TeamTranslator
from .results import add_results


class ClaudeCodeStream(TeamTranslator):
    format = "claude-code"

    def __init__(self) -> None:
        super().__init__()
        self._task_has_news = False
        self._written_before = 0

    @staticmethod
    def recognises(record: Record) -> bool:
        # Saved transcripts have the same types, and spell it `sessionId`.
        kinds = ("system", "stream_event", "assistant", "user")
        return record.get("type") in kinds and "session_id" in record and "sessionId" not in record

    def _translate(self, record: Record) -> None:
        agent = self._speaker(as_text(record.get("parent_tool_use_id")))
        previous = self.conversation
        if agent is self._agent:
            self.conversation = as_text(record.get("session_id")) or self.conversation
        match record.get("type"):
            case "system":
                self._system(agent, record, same_conversation=previous == self.conversation)
            case "stream_event":
                self._event(agent, as_record(record.get("event")))
            # The host words an API error as a message of the model's; `result` repeats it.
            case "assistant" if not record.get("error"):
                self._assistant(agent, as_record(record.get("message")))
            case "user":
                self._user(agent, record)
            case "result":
                self.written_in_run = count(as_record(record.get("usage")).get("output_tokens"))
                missed = self.written_in_run - (self.tokens.written - self._written_before)
                self.late_tokens = self.late_tokens.plus(Tokens(written=max(missed, 0)))
                _result(agent, record)

    def _system(self, agent: Speaker, record: Record, *, same_conversation: bool) -> None:
        match record.get("subtype"):
            case "init":
                self.woken, self._task_has_news = self._task_has_news and same_conversation, False
                self._written_before = self.tokens.written
                agent.prompt(None, steers=True)
            case "compact_boundary":
                agent.compacted()
            case "task_notification":
                self._task_has_news = True
                self._close(as_text(record.get("tool_use_id")))

    def _event(self, agent: Speaker, event: Record) -> None:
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

    def _assistant(self, agent: Speaker, message: Record) -> None:
        message_id = as_text(message.get("id"))
        if message_id and message_id != agent.message_id and not agent.ahead:
            agent.begin_message(message_id)
        agent.message_id, agent.ahead = message_id, False
        self._count(agent, message.get("usage"))
        add_streamed_response(agent, message.get("content"), agent.streamed)

    def _user(self, agent: Speaker, record: Record) -> None:
        # In the middle of a run, text is the host's own: a skill, a summary, a hook's feedback.
        if not add_results(agent, record) and not agent.running:
            agent.prompt(text_of(as_record(record.get("message")).get("content")) or None)

    def _count(self, agent: Speaker, usage: object) -> None:
        """Each record of a message repeats its usage so far."""
        before, now = agent.tokens, tokens_of(usage) or agent.tokens
        agent.tokens = Tokens(max(before.read, now.read), max(before.written, now.written))
        self.tokens = self.tokens.plus(agent.tokens.since(before))


def _result(agent: ReportBuilder, record: Record) -> None:
    subtype = as_text(record.get("subtype")) or "success"
    if subtype == "success" and not record.get("is_error"):
        agent.end_run()
        return
    errors = record.get("errors")
    listed = "; ".join(map(as_text, errors)) if isinstance(errors, list) else ""
    error = as_text(record.get("result")) or listed or subtype
    status = count(record.get("api_error_status")) or None
    # The host drops the provider's words for any 404, and guesses that the model is missing.
    if status == 404 and "selected model" in error:
        error = "API Error: 404"
    # The other subtypes are the host's own doing, such as its limits on turns and cost.
    by_provider = subtype == "success" or status or "API Error" in error
    agent.end_run(error, status, interrupted=not by_provider)


TRANSLATOR = ClaudeCodeStream
