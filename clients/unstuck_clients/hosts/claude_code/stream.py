"""`claude -p --output-format stream-json`, with or without `--include-partial-messages`."""

from collections.abc import Iterator

from unstuck_protocol import Channel, ContextCompacted, Report, SessionClose

from ...formats.streams.agent import Agent
from ...formats.streams.content import content_text
from ...formats.streams.translator import MAIN, Record, Translator, as_record, as_records, as_text, total

MAX_SUBAGENTS = 64
_DELTAS: dict[str, tuple[Channel, str]] = {
    "thinking_delta": ("thinking", "thinking"),
    "text_delta": ("text", "text"),
    "input_json_delta": ("tool_args", "partial_json"),
}
_BLOCKS: dict[str, Channel] = {"thinking": "thinking", "text": "text"}
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class _Speaker(Agent):
    """An agent and its current message, which comes as one record for each block."""

    def __init__(self, session: str) -> None:
        super().__init__(session)
        self.message_id = ""
        self.streamed: set[Channel] = set()
        # Deltas have come since the last whole block, which the next one will repeat.
        self.ahead = False
        self.tokens = (0, 0)

    def begin_message(self, message_id: str) -> Iterator[Report]:
        yield from self.end_turn()
        self.message_id, self.streamed, self.tokens = message_id, set(), (0, 0)


class ClaudeCodeStream(Translator):
    format = "claude-code"

    def __init__(self) -> None:
        super().__init__()
        self._agent = _Speaker(MAIN)
        self._subagents: dict[str, _Speaker] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        # Saved transcripts have the same types, and spell it `sessionId`.
        kinds = ("system", "stream_event", "assistant", "user")
        return record.get("type") in kinds and "session_id" in record and "sessionId" not in record

    def finish(self) -> list[Report]:
        reports = [report for session in list(self._subagents) for report in self._close(session)]
        return reports + list(self._agent.break_off())

    def awaits_results(self, session: str) -> bool:
        agent = self._agent if session == MAIN else self._subagents.get(session)
        return bool(agent and agent.open_calls)

    def _translate(self, record: Record) -> Iterator[Report]:
        agent = self._agent
        if parent := as_text(record.get("parent_tool_use_id")):
            if parent not in self._subagents and len(self._subagents) >= MAX_SUBAGENTS:
                yield from self._close(next(iter(self._subagents)))
            # Put back last, so that the first is the longest silent.
            agent = self._subagents[parent] = self._subagents.pop(parent, _Speaker(parent))
        else:
            self.conversation = as_text(record.get("session_id")) or self.conversation
        match record.get("type"):
            case "system":
                yield from self._system(agent, record)
            case "stream_event":
                yield from self._event(agent, as_record(record.get("event")))
            # The host words an API error as a message of the model's; `result` repeats it.
            case "assistant" if not record.get("error"):
                yield from self._assistant(agent, as_record(record.get("message")))
            case "user":
                yield from self._user(agent, as_record(record.get("message")).get("content"))
            case "result":
                yield from _result(agent, record)

    def _system(self, agent: _Speaker, record: Record) -> Iterator[Report]:
        match record.get("subtype"):
            case "init":
                yield from agent.prompt(None)
            case "compact_boundary":
                yield ContextCompacted(agent.session)
            case "task_notification":
                yield from self._close(as_text(record.get("tool_use_id")))

    def _event(self, agent: _Speaker, event: Record) -> Iterator[Report]:
        match event.get("type"):
            case "message_start":
                message = as_record(event.get("message"))
                yield from agent.begin_message(as_text(message.get("id")))
                self._count(agent, message.get("usage"))
            case "content_block_delta":
                delta = as_record(event.get("delta"))
                if known := _DELTAS.get(as_text(delta.get("type"))):
                    channel, key = known
                    agent.streamed.add(channel)
                    agent.ahead = True
                    yield from agent.say(channel, as_text(delta.get(key)))
            case "message_delta":
                self._count(agent, event.get("usage"))
            case "message_stop":
                yield from agent.end_response()

    def _assistant(self, agent: _Speaker, message: Record) -> Iterator[Report]:
        message_id = as_text(message.get("id"))
        if message_id and message_id != agent.message_id and not agent.ahead:
            yield from agent.begin_message(message_id)
        agent.message_id, agent.ahead = message_id, False
        self._count(agent, message.get("usage"))
        for block in as_records(message.get("content")):
            kind = as_text(block.get("type"))
            if kind == "tool_use":
                agent.call(as_text(block.get("id")), as_text(block.get("name")), block.get("input"))
            elif kind in _BLOCKS and _BLOCKS[kind] not in agent.streamed:
                yield from agent.say(_BLOCKS[kind], as_text(block.get(kind)))

    def _user(self, agent: _Speaker, content: object) -> Iterator[Report]:
        results = [block for block in as_records(content) if block.get("type") == "tool_result"]
        for block in results:
            text = content_text(block.get("content"))
            yield from agent.result(as_text(block.get("tool_use_id")), text, bool(block.get("is_error")))
        # In the middle of a run, such text is the host's own: a skill, a summary, a hook's feedback.
        if not results and not agent.running:
            yield from agent.prompt(content_text(content))

    def _count(self, agent: _Speaker, usage: object) -> None:
        """Each record of a message repeats its usage so far."""
        read, written = agent.tokens
        agent.tokens = max(read, total(usage, *_INPUT)), max(written, total(usage, "output_tokens"))
        self.input_tokens += agent.tokens[0] - read
        self.output_tokens += agent.tokens[1] - written

    def _close(self, session: str) -> Iterator[Report]:
        if agent := self._subagents.pop(session, None):
            yield from agent.break_off()
            yield SessionClose(session)


def _result(agent: Agent, record: Record) -> Iterator[Report]:
    subtype = as_text(record.get("subtype")) or "success"
    if subtype == "success" and not record.get("is_error"):
        return agent.end_run()
    errors = record.get("errors")
    listed = "; ".join(map(as_text, errors)) if isinstance(errors, list) else ""
    error = as_text(record.get("result")) or listed or subtype
    status = total(record, "api_error_status") or None
    # The other subtypes are the host's own doing, such as its limits on turns and cost.
    by_provider = subtype == "success" or status or "API Error" in error
    return agent.end_run(error, status, interrupted=not by_provider)
