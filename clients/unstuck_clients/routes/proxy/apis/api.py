"""What the APIs have in common."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, NamedTuple

from ....formats.apis.deltas import Deltas
from ....formats.fields import Record
from ..sse import Frame

STOPPED = "unstuck_stopped"

# A `call` is where a tool call begins, and the `end` where the model has no more to say.
Milestone = Literal["call", "end"]


class Failure(NamedTuple):
    """An error of the proxy's own. One that `passes` asks the client to try again."""

    code: str
    message: str
    passes: bool = False


class Api(ABC):
    """An instance follows one streamed response as the client gets it, across every cut."""

    path_ending: ClassVar[str]
    history_field: ClassVar[str] = "messages"
    # Where nothing is signed, the model may be shown its cut reply, and local servers' fields may be sent.
    unsigned: ClassVar[bool] = False

    def __init__(self) -> None:
        self.calls: list[tuple[str, str]] = []  # the id and the name of each
        # Signatures and ids, by which the parts of a cut response are known when they come back.
        self.seals: list[str] = []
        # The response as messages, where later requests may only refer to it by `response_id`.
        self.output: list[Record] = []
        self.response_id = ""
        # After a cut, the id of the response that was finished, which the client does not learn.
        self.upstream_id = ""
        self.can_join = True

    @classmethod
    def history_of(cls, request: Record) -> object:
        return request.get(cls.history_field)

    @staticmethod
    def why_unreadable(request: Record) -> str | None:
        return None

    @staticmethod
    def user_message(text: str) -> Record:
        return {"role": "user", "content": text}

    @staticmethod
    @abstractmethod
    def wants_json(request: Record) -> bool:
        """Then two texts in a row would be no answer."""

    @staticmethod
    @abstractmethod
    def answer_of(response: Record) -> list[Record]:
        """A response that was not streamed, as it would stand in the next request."""

    @staticmethod
    def error_body(failure: Failure) -> Record:
        kind = "server_error" if failure.passes else "invalid_request_error"
        message = f"{failure.code}: {failure.message}"
        return {"error": {"message": message, "type": kind, "param": None, "code": failure.code}}

    @staticmethod
    @abstractmethod
    def deltas(event: Record, /) -> Deltas: ...

    @staticmethod
    @abstractmethod
    def milestones(event: Record) -> tuple[Milestone, ...]: ...

    @abstractmethod
    def passed(self, event: Record) -> None:
        """The client is getting this event."""

    @abstractmethod
    def seam(self, text: str, thought: str) -> list[Frame]:
        """Closes what the cut left open, with these at the end of the reply and the thinking."""

    @abstractmethod
    def joined(self, frame: Frame) -> Frame | None:
        """A later response's event as part of the first response, or None if it has no place there."""

    @abstractmethod
    def error_frames(self, failure: Failure) -> list[Frame]: ...
