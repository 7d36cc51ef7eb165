"""What `codex exec` prints: its progress on stderr, here in brief, and its last message on stdout."""

from collections.abc import Mapping

from ...formats.fields import Record, as_record, as_text
from ..printer import Printed, Printer, line

OUTPUT_FLAGS: list[str] = []


def printer(_flags: Mapping[str, str]) -> Printer:
    return _Text()


class _Text(Printer):
    streams = ("--json",)

    def take(self, record: Record) -> Printed | None:
        item = as_record(record.get("item"))
        match record.get("type"), item.get("type"):
            case "thread.started", _:
                return Printed(stderr=f"session id: {as_text(record.get('thread_id'))}\n")
            case "turn.started" | "turn.failed", _:
                self._answer = Printed()
            case "error", _:
                return Printed(stderr=line(f"ERROR: {as_text(record.get('message'))}"))
            case "item.started", "command_execution":
                return Printed(stderr=line(f"exec\n{as_text(item.get('command'))}"))
            case "item.completed", "command_execution":
                return Printed(stderr=line(as_text(item.get("aggregated_output"))))
            case "item.completed", "agent_message":
                self._answer = Printed(line(as_text(item.get("text"))))
                return Printed(stderr=f"codex\n{self._answer.stdout}")
        return None
