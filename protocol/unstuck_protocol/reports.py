"""What a host reports about its agent. Sent with an `id`, each answers `{"events": [...]}`."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

Channel = Literal["thinking", "text", "tool_args"]
Origin = Literal["user", "host"]
ResponseId = Annotated[str, Meta(max_length=512)] | int


class Params(Struct, omit_defaults=True):
    """The `params` of one JSON-RPC method."""

    method: ClassVar[str]


class SessionParams(Params):
    session: Annotated[str, Meta(max_length=512)]


class Prompt(SessionParams):
    """A run starts. Leave `origin` out when the host cannot say who spoke."""

    method = "prompt"
    text: str
    origin: Origin | None = None
    continuation: bool | None = None


class StreamDelta(SessionParams, gc=False):
    """A piece of the response under way."""

    method = "stream/delta"
    channel: Channel
    text: str
    response: ResponseId | None = None


class StreamEnd(SessionParams):
    """The response ended, or was cut."""

    method = "stream/end"
    response: ResponseId | None = None


class ToolResult(SessionParams):
    """One finished tool call.

    `error` is the host's own flag or exit code: leave it out when that is not known, since false is believed.
    `digest` stands for what the model got beyond `result`, such as a picture. It is compared to the letter.
    """

    method = "tool/result"
    name: str
    args: Any = None
    result: str | None = None
    error: bool | None = None
    digest: Annotated[str, Meta(max_length=512)] | None = None
    duration_s: Annotated[float, Meta(ge=0)] | None = None


class TurnEnd(SessionParams):
    """One decision of the model and its calls are done."""

    method = "turn/end"


class ContextCompacted(SessionParams):
    """The model lost its history, so one re-read is fair."""

    method = "context/compacted"


class CorrectionLost(SessionParams):
    """The last correction did not reach the model, or may not have, so it does not count towards a stop.

    With `unreachable`, none ever can. The events then take the place of that correction's: a stop for strong
    evidence, and otherwise only `detected`.
    """

    method = "correction/lost"
    unreachable: bool | None = None


class RunAction(Struct):
    name: str
    args: Any = None


class RunEnd(SessionParams):
    """The summary of a run. A host that streams nothing may send only `prompt` and this."""

    method = "run/end"
    outcome: str | None = None
    error: str | None = None
    status: int | None = None
    actions: list[RunAction] | None = None
    interrupted: bool | None = None

    @property
    def failed(self) -> bool:
        return not self.interrupted and bool(self.error or (self.status or 0) >= 400)


class SessionClose(SessionParams):
    """Forget the session."""

    method = "session/close"


Report = (
    Prompt
    | StreamDelta
    | StreamEnd
    | ToolResult
    | TurnEnd
    | ContextCompacted
    | CorrectionLost
    | RunEnd
    | SessionClose
)
