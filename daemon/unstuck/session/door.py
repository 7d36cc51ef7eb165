"""What goes into a session, beside the protocol's own messages, and what can be read of it."""

from enum import Enum, auto

from msgspec import Struct

from unstuck_protocol import Capabilities, Detection, Settings
from unstuck_protocol.events import RoundsCause, Stamp
from unstuck_protocol.reports import Params
from unstuck_protocol.requests import CompareAnswer, PolicyAnswer, State

from ..settings.values import Config


class Timeout(Enum):
    DEADLINE = auto()  # the session's `deadline` may have come
    ANSWER = auto()  # its `question` got no usable answer, so the default holds
    IDLE = auto()  # it has been quiet for so long that its evidence is not worth the memory


class SubagentLooped(Struct):
    """A subagent cannot be spoken to, so this session answers for its loop."""

    detection: Detection


class EndRounds(Struct):
    cause: RoundsCause
    reason: str


class Allow(Struct):
    """The control `allow`, as a command or a prompt gives it."""

    save: bool


# `Capabilities` and `Config` take the place of the session's own.
Input = (
    Params
    | PolicyAnswer
    | CompareAnswer
    | Capabilities
    | Config
    | Timeout
    | SubagentLooped
    | EndRounds
    | Allow
)


class View(Struct, frozen=True):
    """Cheap enough to read after every message, which `Session.status` is not."""

    stamp: Stamp
    state: State
    epoch: int
    settings: Settings
    steps: int  # with the response under way
    progressed: bool  # the last call brought something new
    in_rounds: bool
    retry_due: float | None
    customised: bool  # it has settings of its own, a pause, or repeating that the person allowed
