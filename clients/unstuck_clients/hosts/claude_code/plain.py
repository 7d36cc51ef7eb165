"""What `claude -p` prints as text or as JSON."""

import json
from collections.abc import Mapping

from ...formats.fields import Record, as_text
from ..printer import Printed, Printer, line

OUTPUT_FLAGS = ["--output-format"]


def printer(flags: Mapping[str, str]) -> Printer | None:
    if not flags.keys() & {"-p", "--print"}:
        return None
    match flags.get("--output-format", "text"):
        case "text":
            return _Text()
        case "json":
            return _Json(whole="--verbose" in flags)
    return None


class _Text(Printer):
    streams = ("--output-format", "stream-json", "--verbose", "--include-partial-messages")

    def take(self, record: Record) -> None:
        if record.get("type") == "result":
            errors = record.get("errors")
            failure = "; ".join(map(as_text, errors)) if isinstance(errors, list) else ""
            self._answer = Printed(line(as_text(record.get("result")) or (failure and f"Error: {failure}")))


class _Json(Printer):
    """One document: the result, or with `--verbose` a list of all messages."""

    streams = _Text.streams

    def __init__(self, *, whole: bool) -> None:
        super().__init__()
        self._whole = whole
        self._records: list[Record] = []
        self._session: object = None

    def take(self, record: Record) -> None:
        self._session = record.get("session_id", self._session)
        if record.get("type") == "result" or (self._whole and record.get("type") != "stream_event"):
            self._records.append(record)

    def answer(self, stop: str | None = None) -> Printed:
        records, self._records = self._records, []
        if stop:
            failed = {"type": "result", "subtype": "error_during_execution", "is_error": True}
            records.append(failed | {"errors": [stop], "session_id": self._session})
        if not records:
            return Printed()
        document = records if self._whole else records[-1]
        return Printed(json.dumps(document, ensure_ascii=False, separators=(",", ":")) + "\n")
