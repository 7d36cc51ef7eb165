"""What `pi -p` prints: its last message, or else its error."""

from collections.abc import Mapping

from ...formats.content import text_of
from ...formats.fields import Record, as_record, as_records, as_text
from ..printer import Printed, Printer, line

OUTPUT_FLAGS = ["--mode"]


def printer(flags: Mapping[str, str]) -> Printer | None:
    return _Text() if flags.keys() & {"-p", "--print"} and flags.get("--mode", "text") == "text" else None


class _Text(Printer):
    streams = ("--mode", "json")

    def take(self, record: Record) -> None:
        message = as_record(record.get("message"))
        if record.get("type") != "message_end" or message.get("role") != "assistant":
            return
        if message.get("stopReason") in ("error", "aborted"):
            self._answer = Printed(stderr=line(as_text(message.get("errorMessage"))))
        else:
            texts = [block for block in as_records(message.get("content")) if block.get("type") == "text"]
            self._answer = Printed(line(text_of(texts)))
