"""Translates one session's `session/update` notifications into reports."""

from itertools import count

from unstuck_protocol import Channel, Report, TurnEnd

from ...formats.builder import ReportBuilder
from ...formats.fields import Record, as_record, as_text
from ..recent import Recent
from .tool_call import ToolCall

MAX_OPEN_CALLS = 64
_MAX_TERMINALS = 16
_CHANNELS: dict[str, Channel] = {"agent_thought_chunk": "thinking", "agent_message_chunk": "text"}


class Updates:
    def __init__(self, session: str) -> None:
        self._agent = ReportBuilder(session)
        self._serials = count()
        self._message_ids: dict[Channel, object] = {}
        self._shows_turns = False
        self.open_calls: Recent[str, ToolCall] = Recent(MAX_OPEN_CALLS)
        self.terminal_outputs: Recent[str, str] = Recent(_MAX_TERMINALS)

    def read(self, update: Record, now: float) -> list[Report]:
        kind = as_text(update.get("sessionUpdate"))
        if _is_a_subagents(update):
            return []
        if kind in _CHANNELS:
            self._chunk(_CHANNELS[kind], update)
        elif kind in ("tool_call", "tool_call_update"):
            announces = kind == "tool_call"
            self._shows_turns |= announces and update.get("status") in (None, "pending")
            self._call(update, now, announces=announces)
        elif kind == "compaction_update" and update.get("status") == "completed":
            self._agent.compacted()
        return self._take()

    def ask_permission(self, update: Record) -> None:
        """Some agents first speak of a call here. The person's time is not the call's."""
        self._announce(update).started_at = None

    def _announce(self, update: Record) -> ToolCall:
        call_id = as_text(update.get("toolCallId"))
        if call_id not in self.open_calls:
            self.open_calls[call_id] = ToolCall(next(self._serials))
            self._agent.announce(call_id, "", None)
        self.open_calls[call_id].merge(update, announces=True)
        return self.open_calls[call_id]

    def end_run(self, error: str | None = None, *, interrupted: bool = False) -> list[Report]:
        self.open_calls.clear()
        self.terminal_outputs.clear()
        self._agent.end_run(error, interrupted=interrupted)
        return self._take()

    def _take(self) -> list[Report]:
        """An agent that announces each call only as it runs does not show which were decided together."""
        return [it for it in self._agent.take() if self._shows_turns or not isinstance(it, TurnEnd)]

    def _chunk(self, channel: Channel, update: Record) -> None:
        message_id = update.get("messageId")
        if self._message_ids.get(channel, message_id) != message_id:
            self._message_ids.clear()
            self._agent.end_response()
        self._message_ids[channel] = message_id
        self._agent.say(channel, as_text(as_record(update.get("content")).get("text")))

    def _call(self, update: Record, now: float, *, announces: bool) -> None:
        call_id = as_text(update.get("toolCallId"))
        was_running = call_id in self.open_calls and self.open_calls[call_id].status == "in_progress"
        if announces:
            self._announce(update)
        elif call_id in self.open_calls:
            self.open_calls[call_id].merge(update, announces=False)
        # An update to a call that has ended is not another call.
        if (call := self.open_calls.get(call_id)) is None:
            return
        if not call.ended:
            if not was_running and (announces or update.get("rawInput") or call.status == "in_progress"):
                call.started_at = now
        else:
            del self.open_calls[call_id]
            self._message_ids.clear()
            self._agent.announce(call_id, call.name, call.args)
            text, digest = call.result(self.terminal_outputs)
            took = None if call.started_at is None else now - call.started_at
            self._agent.result(call_id, text, call.error, digest, took)


def _is_a_subagents(update: Record) -> bool:
    """An agent may mix subagents into their parent's session, where they would seem to repeat."""
    return any(as_record(own).get("parentToolUseId") for own in as_record(update.get("_meta")).values())
