"""One tool call, merged from partial updates.

Agents may leave out a call's arguments and its result. Whatever is left out is taken to be new, so that
calls which cannot be compared never look like a repeat.
"""

import re
from collections.abc import Mapping

from unstuck_protocol.envelope import encode

from ...formats.content import digest_of, text_of
from ...formats.fields import Record, as_record, as_records, as_text

MAX_FIELD_CHARS = 128 * 1024
_MAX_LABEL_CHARS = 1000
_MAX_TERMINALS = 8
_TOOL_NAME = re.compile(r"[A-Za-z][\w-]{0,63}")
_FILE_KINDS = ("read", "edit", "delete", "move", "search")
_ENDED = ("completed", "failed")


class ToolCall:
    def __init__(self, serial: int) -> None:
        self.status = "pending"
        self.started_at: float | None = None
        self._exit_code: object = None
        self._unknown = digest_of(serial)
        self._name = self._kind = self._title = ""
        self._input: object = None
        self._diffs: object = None
        self._output: str | None = None
        self._shown: str | None = None
        self._attached = ""
        self._terminals: list[str] = []

    @property
    def ended(self) -> bool:
        return self.status in _ENDED

    @property
    def error(self) -> bool | None:
        """Some agents call any command completed that could be started."""
        if self.status == "failed":
            return True
        if isinstance(self._exit_code, int):
            return self._exit_code != 0
        return False if self._kind in _FILE_KINDS else None

    def merge(self, update: Record, *, announces: bool) -> None:
        self.status = _label(update.get("status")) or self.status
        self._name = _label(update.get("name")) or self._name
        self._kind = _label(update.get("kind")) or self._kind
        # The first title tends to name the tool, and later ones what it did.
        self._title = self._title or _label(update.get("title"))
        if update.get("rawInput"):
            self._input = _bounded(update["rawInput"])
        if update.get("rawOutput") is not None:
            self._output = _shortened(_raw_text(update["rawOutput"]))
            self._exit_code = _exit_code(as_record(update["rawOutput"]))
        if isinstance(update.get("content"), list):
            self._replace_content(as_records(update["content"]), is_result=self.ended or not announces)

    def _replace_content(self, items: list[Record], *, is_result: bool) -> None:
        diffs = [item for item in items if item.get("type") == "diff"]
        blocks = [as_record(item.get("content")) for item in items if item.get("type") == "content"]
        texts = [block for block in blocks if block.get("type") == "text"]
        others = [block for block in blocks if block.get("type") != "text"]
        terminals = [_label(item.get("terminalId")) for item in items if item.get("type") == "terminal"]
        self._terminals = terminals[:_MAX_TERMINALS]
        self._diffs = _bounded({"edits": diffs}) if diffs else self._diffs
        # Content that comes with the announcement describes the call.
        self._shown = _shortened(text_of(texts)) if texts and is_result else None
        self._attached = digest_of(others, diffs) if others or diffs else ""

    @property
    def name(self) -> str:
        if self._name:
            return self._name
        if self._input and _TOOL_NAME.fullmatch(self._title):
            return self._title
        return self._kind if self._kind not in ("", "other") else "tool"

    @property
    def args(self) -> object:
        if not self._input:
            # A title that is more than a tool's name tells the target, which is enough to compare failures.
            titled = self.status == "failed" and self._title and not _TOOL_NAME.fullmatch(self._title)
            return self._diffs or ({"shown_as": self._title} if titled else {"id": self._unknown})
        if self._name or self.name == self._title or "command" in as_record(self._input):
            return self._input
        # Two tools of one kind may take the same arguments.
        return {**(as_record(self._input) or {"input": self._input}), "shown_as": self._title}

    def result(self, terminal_outputs: Mapping[str, str]) -> tuple[str, str | None]:
        """The text, and a digest of what is not text or was not shown."""
        text = self._output
        if text is None and self._terminals:
            outputs = [terminal_outputs.get(terminal) for terminal in self._terminals]
            text = None if None in outputs else "\n".join(filter(None, outputs))
        elif text is None and not self._may_be_a_summary():
            text = self._shown
        if text is None:
            return "", self._attached or self._unknown
        return text, self._attached if self._attached and not self._diffs else None

    def _may_be_a_summary(self) -> bool:
        """An agent that keeps the arguments to itself shows "Found 1 match" for any search."""
        return not self._input and self.status == "completed" and "\n" not in (self._shown or "").strip()


def terminal_text(answer: object) -> str:
    """`answer` is the editor's to `terminal/output`."""
    return _shortened(as_text(as_record(answer).get("output")))


def _raw_text(output: object) -> str:
    text = as_record(output).get("output", output)
    if isinstance(text, str):
        return text
    if (blocks := as_records(output)) and all("type" in block for block in blocks):
        return text_of(blocks)
    return encode(output).decode()


def _exit_code(output: Record) -> object:
    """The protocol has no place for it, so each agent has its own."""
    places = [output, as_record(output.get("metadata")), *as_records(output.get("contents"))]
    return next((it[key] for it in places for key in ("exit_code", "exitCode", "exit") if key in it), None)


def _label(value: object) -> str:
    return _shortened(as_text(value), _MAX_LABEL_CHARS)


def _shortened(text: str, limit: int = MAX_FIELD_CHARS) -> str:
    """Texts that differ still differ."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n{digest_of(text)}\n{text[-limit // 2 :]}"


def _bounded(value: object) -> object:
    return value if len(encode(value)) <= MAX_FIELD_CHARS else {"content": digest_of(value)}
