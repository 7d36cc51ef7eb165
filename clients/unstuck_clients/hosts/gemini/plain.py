"""What `gemini -p` prints as text. Its JSON output has figures that the stream lacks, and is not rebuilt."""

from collections.abc import Mapping

from ...formats.fields import Record, as_record, as_text
from ..printer import Printed, Printer, line

OUTPUT_FLAGS = ["-o", "--output-format"]


def printer(flags: Mapping[str, str]) -> Printer | None:
    wants_text = all(flags.get(flag, "text") == "text" for flag in OUTPUT_FLAGS)
    return _Text() if wants_text and flags.keys() & {"-p", "--prompt"} else None


class _Text(Printer):
    streams = ("--output-format", "stream-json")

    def __init__(self) -> None:
        super().__init__()
        self._mid_line = False

    def take(self, record: Record) -> Printed:
        if record.get("role") == "assistant":
            text = as_text(record.get("content"))
            self._mid_line = not text.endswith("\n") if text else self._mid_line
            return Printed(text)
        failure = record if record.get("type") == "error" else as_record(record.get("error"))
        return Printed(self._end_line(), line(as_text(failure.get("message"))))

    def answer(self, stop: str | None = None) -> Printed:
        return Printed(self._end_line())

    def _end_line(self) -> str:
        mid_line, self._mid_line = self._mid_line, False
        return "\n" * mid_line
