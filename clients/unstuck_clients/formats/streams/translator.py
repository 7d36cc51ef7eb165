"""What every translator offers, and how it reads fields that may be missing or of another type."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

from unstuck_protocol import Report

Record = dict[str, Any]
MAIN = "main"


class Translator(ABC):
    """Reads one stream, record by record. A record that it does not understand gives no reports."""

    format: ClassVar[str]

    def __init__(self) -> None:
        # Reports under any other session are a subagent's.
        self.main = MAIN
        # The host's own name for the conversation, by which it is resumed.
        self.conversation: str | None = None
        # Totals so far. Input includes what was cached.
        self.input_tokens = 0
        self.output_tokens = 0

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether only this format has such a record."""

    def feed(self, record: object) -> list[Report]:
        return list(self._translate(record)) if isinstance(record, dict) else []

    @abstractmethod
    def finish(self) -> list[Report]:
        """The program's output has ended. The output of a resumed run may follow."""

    @abstractmethod
    def awaits_results(self, session: str) -> bool:
        """Whether a tool call has been announced and has not finished."""

    @abstractmethod
    def _translate(self, record: Record) -> Iterable[Report]: ...


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def total(usage: object, *keys: str) -> int:
    return sum(count for key in keys if isinstance(count := as_record(usage).get(key), int))
