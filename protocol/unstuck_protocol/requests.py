"""Requests in both directions, and their results."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from .events import Action, Detection, ErrorClass, Event
from .reports import Params, SessionParams

State = Literal["watching", "paused", "off", "stopped"]
ControlAction = Literal["on", "off", "pause", "resume", "reset", "allow", "ignore-next-run"]


class Capabilities(Struct, frozen=True, omit_defaults=True):
    """What a host can do."""

    retry: bool | None = None
    policy_decide: bool | None = None
    rounds_compare: bool | None = None
    checkpoint_tool: bool | None = None


class Initialize(Params):
    """Optional. `settings` apply to each session that this connection creates."""

    method = "initialize"
    protocol_version: int | None = None
    capabilities: Capabilities | None = None
    settings: dict[str, Any] | None = None


class InitializeResult(Struct):
    protocol_version: int
    daemon_version: str
    warnings: list[str]


class Shutdown(Params):
    method = "shutdown"


class EventsResult(Struct):
    """The answer to a report that was sent with an `id`."""

    events: list[Event]


class SessionStatus(SessionParams):
    method = "session/status"


class RoundsStatus(Struct):
    round: int
    text: str
    pause_s: float


class CheckpointFields(Struct, frozen=True):
    level: str
    scope: str
    state: str
    next: str


class CheckpointStatus(Struct):
    """`display` is the decision count, and `lines` the last checkpoint cut to size for display."""

    enabled: bool
    display: str
    lines: list[str]
    last: CheckpointFields | None


class Status(Struct):
    """`detection` is the last one that was corrected or stopped in this epoch. Totals span all epochs."""

    session: str
    state: State
    epoch: int
    corrections: int
    paused_by: list[str]
    detection: Detection | None
    rounds: RoundsStatus | None
    checkpoint: CheckpointStatus
    settings: dict[str, Any]
    warnings: list[str]
    total_corrections: int = 0
    total_stops: int = 0


class SessionsList(Params):
    method = "sessions/list"


class SessionSummary(Struct):
    session: str
    state: State
    epoch: int
    corrections: int
    detection: Detection | None
    cwd: str | None
    idle_s: float
    total_corrections: int = 0
    total_stops: int = 0


class SessionsResult(Struct):
    sessions: list[SessionSummary]


class SessionConfigure(SessionParams):
    """Change the session's own settings (null takes one back), or name its project. Answers the status."""

    method = "session/configure"
    settings: dict[str, Any] | None = None
    cwd: Annotated[str, Meta(max_length=4096)] | None = None
    # For the journal: the host's name, and the file that it keeps this conversation in.
    host: Annotated[str, Meta(max_length=512)] | None = None
    transcript: Annotated[str, Meta(max_length=4096)] | None = None


class SessionCommand(SessionParams):
    """A whole `/unstuck ...` or `/loop ...` line."""

    method = "session/command"
    text: str


class CommandResult(Struct):
    """`message` is for the person."""

    message: str
    status: Status


class SessionControl(SessionParams):
    method = "session/control"
    action: ControlAction
    source: Annotated[str, Meta(max_length=512)] | None = None


class ControlAck(SessionParams):
    """The result of `session/control`, or a notification when the control came without an `id`."""

    method = "control/ack"
    action: ControlAction
    source: str | None
    state: State
    epoch: int


class ErrorClassify(Params):
    """With `session`, that session's own patterns apply."""

    method = "error/classify"
    message: str
    status: int | None = None
    session: str | None = None


class Classification(Struct, frozen=True, omit_defaults=True):
    """`max_retries` is set for an error that may well be permanent, though its wording does not say so."""

    error_class: ErrorClass = field(name="class")
    retry: bool
    retry_after_s: float | None
    max_retries: int | None = None


class RoundsStart(SessionParams):
    """Answers the status."""

    method = "rounds/start"
    text: str
    pause_s: float | None = None


class RoundsStop(SessionParams):
    """Answers the status."""

    method = "rounds/stop"


class CheckpointRecord(SessionParams):
    """Answers the status."""

    method = "checkpoint/record"
    level: str
    scope: str
    state: str
    next: str


class PolicyDecide(SessionParams):
    """Asked of the host: what to do about a detection. `default` is what the settings would do."""

    method = "policy/decide"
    detection: Detection
    corrections: int
    streaming: bool
    default: Action


class PolicyAnswer(Struct):
    action: Action


class RoundsCompare(SessionParams):
    """Asked of the host, which holds both texts: did round `round` say the same as the one before?"""

    method = "rounds/compare"
    round: int


class CompareAnswer(Struct):
    same: bool


Question = PolicyDecide | RoundsCompare
Request = (
    Initialize
    | Shutdown
    | SessionStatus
    | SessionsList
    | SessionConfigure
    | SessionCommand
    | SessionControl
    | ErrorClassify
    | RoundsStart
    | RoundsStop
    | CheckpointRecord
)
