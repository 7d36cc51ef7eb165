"""Routes each line between the editor and the agent. It does no I/O and reads no clock.

Invariants:
- A line is passed on as the bytes that came, unless a message in it is held back.
- Ids are tracked per direction, since both sides send requests.
- After a fault, or under another version of the protocol, every line is passed on unread.
"""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import UNSET

from unstuck.for_clients import Config, describe_fault
from unstuck_protocol.envelope import Id, Message, RpcCall, RpcReply, encode, parse

from ...formats.fields import Record, as_record, as_text
from ..recent import Recent
from .conversation import Conversation
from .outbox import Outbox
from .tool_call import terminal_text

MAX_SESSIONS = 1024
_MAX_OPEN_REQUESTS = 4096
_OPENERS = ("session/new", "session/load", "session/resume", "session/fork")
# What the agent waits on the person for, and the answer that it is owed after a cancel.
_QUESTIONS = {
    "session/request_permission": {"outcome": {"outcome": "cancelled"}},
    "elicitation/create": {"action": "cancel"},
}

# Returns whether the answer is passed on.
OnAnswer = Callable[[RpcReply, float], bool]


class Proxy:
    def __init__(self, config_for: Callable[[str], Config]) -> None:
        """`config_for` gets a session's folder, or "" if that is not known."""
        self.out = Outbox()
        self.guarding = True
        self._config_for = config_for
        self._sessions: Recent[str, Conversation] = Recent(MAX_SESSIONS)
        self._cancelling: set[Conversation] = set()
        self._asked_by_editor: Recent[Id, OnAnswer] = Recent(_MAX_OPEN_REQUESTS)
        self._asked_by_agent: Recent[Id, OnAnswer] = Recent(_MAX_OPEN_REQUESTS)
        self._questions: Recent[Id, tuple[Conversation, str]] = Recent(_MAX_OPEN_REQUESTS)

    def from_editor(self, line: bytes, now: float) -> None:
        line = self._sift(line, self._editor_said, now)
        self.out.to_agent.append(line)

    def from_agent(self, line: bytes, now: float) -> None:
        line = self._sift(line, self._agent_said, now)
        self.out.to_editor.append(line)

    @property
    def deadline(self) -> float:
        """When `tick` has something to do."""
        turns = [each.turn for each in self._cancelling if self.guarding]
        return min((turn.give_up_at for turn in turns if turn), default=math.inf)

    def tick(self, now: float) -> None:
        with self._failing_open():
            for conversation in self._cancelling if self.guarding else ():
                if (turn := conversation.turn) and turn.give_up_at <= now:
                    conversation.give_up(turn, now)
                    self._asked_by_editor[turn.id] = _hold_back
            self._cancelling = {each for each in self._cancelling if each.cancelling}

    def _sift(self, line: bytes, passes: Callable[[Message, float], bool], now: float) -> bytes:
        """What is left of a line to pass on."""
        if not self.guarding:
            return line
        with self._failing_open():
            messages = parse(line)
            if not isinstance(messages, list):
                return line if passes(messages, now) else b""
            kept = [index for index, message in enumerate(messages) if passes(message, now)]
            if len(kept) < len(messages):
                parts = json.loads(line)
                return encode([parts[index] for index in kept]) + b"\n" if kept else b""
        return line

    @contextmanager
    def _failing_open(self) -> Iterator[None]:
        sent = len(self.out.to_editor), len(self.out.to_agent)
        try:
            yield
        except Exception as fault:
            self.guarding = False
            del self.out.to_editor[sent[0] :], self.out.to_agent[sent[1] :]
            news = f"The agent goes on unguarded, after a fault in unstuck: {describe_fault(fault)}"
            self.out.to_log.append(news)
            for name, conversation in self._sessions.items():
                if conversation.turn:
                    self.out.show(name, news)

    def _editor_said(self, message: Message, now: float) -> bool:
        if isinstance(message, RpcReply):
            self._questions.pop(message.id, None)
            return self._asked_by_agent.pop(message.id, _pass_on)(message, now)
        if not isinstance(message, RpcCall):
            return True
        params = as_record(message.params)
        name = as_text(params.get("sessionId"))
        if message.id is not UNSET:
            return self._editor_asked(message.id, message.method, name, params, now)
        if message.method == "session/cancel" and name in self._sessions:
            self._sessions[name].editor_cancelled()
        elif message.method == "$/cancel_request":
            for conversation in self._sessions.values():
                if conversation.turn and conversation.turn.id == params.get("requestId"):
                    conversation.editor_cancelled()
        return True

    def _editor_asked(self, id: Id, method: str, name: str, params: Record, now: float) -> bool:
        if method == "initialize":
            self._asked_by_editor[id] = self._initialized
        elif method in _OPENERS:
            self._await_session(id, method, name, as_text(params.get("cwd")))
        elif method in ("session/close", "session/delete") and name in self._sessions:
            self._sessions.pop(name).editor_cancelled()
        elif method == "session/prompt" and name:
            conversation = self._sessions[name] = self._sessions.get(name) or self._open(name, "")
            if not conversation.prompt(id, params.get("prompt"), now):
                return False
            self._await_turn(id, conversation)
        return True

    def _initialized(self, answer: RpcReply, _now: float) -> bool:
        version = as_record(answer.result).get("protocolVersion", 1)
        if version != 1:
            self.guarding = False
            self.out.to_log.append(
                f"The agent goes on unguarded: it speaks version {version!r:.20} of the protocol, not 1."
            )
        return True

    def _await_session(self, id: Id, method: str, name: str, cwd: str) -> None:
        keeps_name = method in ("session/load", "session/resume")
        known = self._open(name, cwd) if keeps_name else None
        if known:
            known.replaying = True

        def opened(answer: RpcReply, _now: float) -> bool:
            if known:
                known.replaying = False
            elif new_name := as_text(as_record(answer.result).get("sessionId")):
                self._open(new_name, cwd)
            return True

        self._asked_by_editor[id] = opened

    def _open(self, name: str, cwd: str) -> Conversation:
        config = self._config_for(cwd)
        if name in self._sessions:
            self._sessions[name].reopen(config, cwd)
        else:
            self._sessions[name] = Conversation(name, config, self.out, cwd)
        return self._sessions[name]

    def _await_turn(self, id: Id, conversation: Conversation) -> None:
        turn = conversation.turn

        def answered(answer: RpcReply, now: float) -> bool:
            # A later prompt has taken over.
            if turn is None or conversation.turn is not turn:
                return True
            passes = conversation.answered(turn, answer, now)
            if conversation.turn:
                self._await_turn(id, conversation)
            return passes

        self._asked_by_editor[id] = answered

    def _agent_said(self, message: Message, now: float) -> bool:
        if isinstance(message, RpcReply):
            return self._asked_by_editor.pop(message.id, _pass_on)(message, now)
        if not isinstance(message, RpcCall):
            return True
        params = as_record(message.params)
        name, update = as_text(params.get("sessionId")), as_record(params.get("update"))
        # The list of commands may come before the answer that names a new session.
        if name not in self._sessions and "availableCommands" in update:
            self._open(name, "")
        if (conversation := self._sessions.get(name)) is None:
            return True
        if message.id is not UNSET:
            return self._agent_asked(message.id, message.method, conversation, params)
        if message.method == "session/update":
            was_cancelling = conversation.cancelling
            conversation.update(update, now)
            if conversation.cancelling and not was_cancelling:
                self._cancelling.add(conversation)
                self._withdraw_questions(conversation)
        return True

    def _agent_asked(self, id: Id, method: str, conversation: Conversation, params: Record) -> bool:
        if method in _QUESTIONS and conversation.cancelling:
            self.out.answer_agent(id, _QUESTIONS[method])
            return False
        if method in _QUESTIONS:
            self._questions[id] = conversation, method
            if "toolCall" in params and conversation.turn:
                conversation.updates.ask_permission(as_record(params["toolCall"]))
        elif method == "terminal/output":
            terminal = as_text(params.get("terminalId"))

            def read(answer: RpcReply, _now: float) -> bool:
                if not answer.error:
                    conversation.updates.terminal_outputs[terminal] = terminal_text(answer.result)
                return True

            self._asked_by_agent[id] = read
        return True

    def _withdraw_questions(self, conversation: Conversation) -> None:
        """Whoever cancels owes these answers. The editor's own would be a second one."""
        for id, (asker, method) in list(self._questions.items()):
            if asker is conversation:
                del self._questions[id]
                self.out.answer_agent(id, _QUESTIONS[method])
                self.out.withdraw(id)
                self._asked_by_agent[id] = _hold_back


def _pass_on(_answer: RpcReply, _now: float) -> bool:
    return True


def _hold_back(_answer: RpcReply, _now: float) -> bool:
    return False
