"""What `opencode run` prints: its messages on stdout, and its progress, here in brief, on stderr."""

from collections.abc import Mapping

from ...formats.fields import Record, as_record, as_text, first
from ..printer import Printed, Printer, line
from .install import TARGET
from .live import error_words

OUTPUT_FLAGS = ["--format"]


def printer(flags: Mapping[str, str]) -> Printer | None:
    """An installed plugin is left in charge: it also sees subagents and unfinished responses."""
    has_plugin = "--pure" not in flags and any(TARGET.path(project=it).exists() for it in (False, True))
    if has_plugin or flags.keys() & {"-i", "--interactive", "--attach"}:
        return None
    return _Text(shows_thinking="--thinking" in flags)


class _Text(Printer):
    def __init__(self, *, shows_thinking: bool) -> None:
        super().__init__()
        self._shows_thinking = shows_thinking
        self.streams = ("--format", "json") if shows_thinking else ("--format", "json", "--thinking")

    def take(self, record: Record) -> Printed | None:
        part = as_record(record.get("part"))
        text = as_text(part.get("text")).strip()
        match record.get("type"):
            case "text":
                return Printed(line(text))
            case "reasoning" if self._shows_thinking and text:
                return Printed(f"Thinking: {text}\n")
            case "tool_use":
                title = as_text(first(as_record(part.get("state")), "title", "error"))
                return Printed(stderr=line(f"{as_text(part.get('tool'))} {title}"))
            case "error":
                return Printed(stderr=line(f"Error: {error_words(as_record(record.get('error')))}"))
        return None
