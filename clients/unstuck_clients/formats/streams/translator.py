"""What every translator of a stream offers."""

from abc import ABC, abstractmethod
from typing import ClassVar

from unstuck_protocol import Report

from ..builder import ReportBuilder
from ..fields import Record, Tokens, moment

MAIN = "main"


class Translator(ABC):
    """Reads one stream, record by record. A record that it does not understand gives no reports."""

    format: ClassVar[str]
    # Whether `poll` can have news while the program prints nothing.
    polls: ClassVar[bool] = False
    # What a person who sets a limit on tokens must know, if the stream does not count each response.
    token_caveat: ClassVar[str] = ""

    def __init__(self) -> None:
        # Reports under any other session are a subagent's.
        self.main = MAIN
        # The host's own name for the conversation, by which it is resumed.
        self.conversation: str | None = None
        # So far, if the stream counts each response. One total at a run's end says nothing of any step.
        self.tokens = Tokens()
        # The tokens that the main agent wrote in the run that ended last, if its responses understate them.
        self.written_in_run = 0
        # The host began the run under way by itself, since a task had news.
        self.woken = False
        # What only the end of a run told of.
        self.late_tokens = Tokens()
        self._agent = ReportBuilder(MAIN)

    @property
    def now(self) -> float | None:
        return self._agent.now

    @property
    def unmatched_results(self) -> int:
        return self._agent.unmatched_results

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether only this format has such a record."""

    def feed(self, record: object, now: float | None = None) -> list[Report]:
        """`now` is the Unix time of a live stream. It serves where a record does not state its own."""
        if isinstance(record, dict):
            self._agent.now = moment(record.get("timestamp")) or now
            self._translate(record)
        return self._agent.take()

    def poll(self) -> list[Report]:
        return []

    def finish(self) -> list[Report]:
        """The program's output has ended. The output of a resumed run may follow."""
        self._agent.break_off()
        return self._agent.take()

    def awaits_results(self, session: str) -> bool:
        """Whether a tool call has been announced and has not finished."""
        return bool(self._agent.open_calls)

    @abstractmethod
    def _translate(self, record: Record) -> None: ...
