"""A Codex that is running now. Its stream omits the calls that it rejects, so they come from its rollout."""

import glob
import os
import time
from pathlib import Path

from unstuck_protocol import Report
from unstuck_protocol.framing import Lines

from ...formats.content import text_of
from ...formats.fields import Record, Tokens, as_record, as_text, moment, parsed, tokens_of
from .saved import add_rollout_item
from .stream import CodexStream

_CHUNK = 1024 * 1024


class LiveCodexStream(CodexStream):
    """The stream opens and ends each run. What lies between is read from one source, never from both."""

    polls = True

    def __init__(self, since: float) -> None:
        super().__init__()
        self._rollout: Path | None = None
        self._offset = 0
        self._lines = Lines()
        # A resumed conversation's file also holds its past.
        self._since = since
        self._may_follow = False
        self._last_streamed = self._last_saved = ""
        self._total = Tokens()

    def poll(self) -> list[Report]:
        self._catch_up()
        return self._agent.take()

    def finish(self) -> list[Report]:
        self._catch_up()
        self._may_follow, self._since = False, time.time()
        return super().finish()

    def _translate(self, record: Record) -> None:
        self._catch_up()
        kind, item = as_text(record.get("type")), as_record(record.get("item"))
        if kind == "thread.started" and record.get("thread_id") != self.conversation:
            self._rollout, self._offset, self._lines, self._total = None, 0, Lines(), Tokens()
        elif kind.startswith("item.") and item.get("type") != "error":
            self._may_follow &= self._rollout is not None
            if self._may_follow:
                self._last_streamed = as_text(item.get("text")) if item.get("type") == "agent_message" else ""
                return
        elif kind == "turn.completed" and self._last_streamed not in ("", self._last_saved):
            # The file can lag behind the last message.
            self._completed({"type": "agent_message", "text": self._last_streamed})
        super()._translate(record)
        if kind.startswith("turn."):
            self._count(tokens_of(record.get("usage")))
            self._may_follow, self._last_streamed, self._last_saved = kind == "turn.started", "", ""

    def _count(self, spent: Tokens | None) -> None:
        """Both sources give the conversation's total so far."""
        if spent and spent > self._total:
            self.tokens = self.tokens.plus(spent.since(self._total))
            self._total = spent

    def _catch_up(self) -> None:
        if not self._may_follow:
            return
        self._rollout = self._rollout or self._find_rollout()
        if self._rollout is None:
            return
        try:
            with self._rollout.open("rb") as file:
                file.seek(self._offset)
                while data := file.read(_CHUNK):
                    self._offset += len(data)
                    for line in self._lines.feed(data):
                        self._take(as_record(parsed(line)) if isinstance(line, bytes) else {})
        except OSError:
            self._rollout = None

    def _find_rollout(self) -> Path | None:
        home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        name = f"rollout-*-{glob.escape(self.conversation or '')}.jsonl"
        return next(home.glob(f"sessions/*/*/*/{name}"), None)

    def _take(self, record: Record) -> None:
        payload = as_record(record.get("payload"))
        total = tokens_of(as_record(payload.get("info")).get("total_token_usage"))
        self._agent.now = written = moment(record.get("timestamp"))
        if written is None or written < self._since:
            self._total = max(self._total, total or Tokens())
        elif total:
            self._count(total)
        elif record.get("type") == "compacted":
            self._agent.compacted()
        elif record.get("type") == "response_item" and payload.get("role") != "user":
            add_rollout_item(self._agent, payload)
            if payload.get("role") == "assistant":
                self._last_saved = text_of(payload.get("content"))


TRANSLATOR = LiveCodexStream
