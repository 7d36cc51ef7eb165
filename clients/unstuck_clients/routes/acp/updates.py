"""Translates one session's `session/update` notifications into reports."""

from collections.abc import Iterable, Iterator
from itertools import count

from unstuck_protocol import Channel, ContextCompacted, Report, TurnEnd

from ...formats.streams.agent import Agent
from ...formats.streams.translator import Record, as_record, as_text
from .recent import Recent
from .tool_call import ToolCall

MAX_OPEN_CALLS = 64
_MAX_TERMINALS = 16
_CHANNELS: dict[str, Channel] = {"agent_thought_chunk": "thinking", "agent_message_chunk": "text"}


class Updates:
    def __init__(self, session: str) -> None:
        self._agent = Agent(session)
        self._serials = count()
        self._message_ids: dict[Channel, object] = {}
        self._shows_turns = False
        self.open_calls: Recent[str, ToolCall] = Recent(MAX_OPEN_CALLS)
        self.terminal_outputs: Recent[str, str] = Recent(_MAX_TERMINALS)

    def read(self, update: Record) -> list[Report]:
        kind = as_text(update.get("sessionUpdate"))
        if _is_a_subagents(update):
            return []
        if kind in _CHANNELS:
            return self._known(self._chunk(_CHANNELS[kind], update))
        if kind in ("tool_call", "tool_call_update"):
            announces = kind == "tool_call"
            self._shows_turns |= announces and update.get("status") in (None, "pending")
            return self._known(self._call(update, announces=announces))
        if kind == "compaction_update" and update.get("status") == "completed":
            return [ContextCompacted(self._agent.session)]
        return []

    def announce(self, update: Record) -> None:
        """Some agents first speak of a call when they ask permission for it."""
        call_id = as_text(update.get("toolCallId"))
        if call_id not in self.open_calls:
            self.open_calls[call_id] = ToolCall(next(self._serials))
            self._agent.call(call_id, "", None)
        self.open_calls[call_id].merge(update, announces=True)

    def end_run(self, error: str | None = None, *, interrupted: bool = False) -> list[Report]:
        self.open_calls.clear()
        self.terminal_outputs.clear()
        return self._known(self._agent.end_run(error, interrupted=interrupted))

    def _known(self, reports: Iterable[Report]) -> list[Report]:
        """An agent that announces each call only as it runs does not show which were decided together."""
        return [report for report in reports if self._shows_turns or not isinstance(report, TurnEnd)]

    def _chunk(self, channel: Channel, update: Record) -> Iterator[Report]:
        message_id = update.get("messageId")
        if self._message_ids.get(channel, message_id) != message_id:
            self._message_ids.clear()
            yield from self._agent.end_response()
        self._message_ids[channel] = message_id
        yield from self._agent.say(channel, as_text(as_record(update.get("content")).get("text")))

    def _call(self, update: Record, *, announces: bool) -> Iterator[Report]:
        call_id = as_text(update.get("toolCallId"))
        if announces:
            self.announce(update)
        elif call_id in self.open_calls:
            self.open_calls[call_id].merge(update, announces=False)
        # An update to a call that has ended is not another call.
        if (call := self.open_calls.get(call_id)) and call.ended:
            del self.open_calls[call_id]
            self._message_ids.clear()
            self._agent.call(call_id, call.name, call.args)
            yield from self._agent.result(
                call_id, call.result(self.terminal_outputs), call.status == "failed"
            )


def _is_a_subagents(update: Record) -> bool:
    """Claude Code's adapter mixes subagents into their parent's session, where they would seem to repeat."""
    return bool(as_record(as_record(update.get("_meta")).get("claudeCode")).get("parentToolUseId"))
