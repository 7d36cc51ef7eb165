"""What the daemon says: the `params` of the `event` notification."""

from typing import Literal

from msgspec import Struct, field

from .reports import Channel, ResponseId

PROTOCOL_VERSION = 1

Action = Literal["ignore", "notify", "correct", "stop"]
ErrorClass = Literal["transient", "quota", "auth", "billing", "model", "overflow", "request"]
Evidence = Literal["strong", "weak", "notice"]


class Onset(Struct, frozen=True):
    """Where the repeating began. Each prompt, response and tool result is one step, counted from 0."""

    step: int
    offset: int = 0
    channel: Channel | None = None


class Detection(Struct, frozen=True):
    """One finding of one rule. Apart from `label`, it holds no model or tool text, only a tool's name.

    `strong` evidence counts towards a stop, `weak` evidence is only corrected, and a `notice` is only shown.
    `chars` is how much of the channel had been read, for a detection in a stream.
    `label` names the calls that repeated, as in "make build", when the setting `labels` is on.
    `advice` is what the model could do instead, where the rule knows.
    """

    kind: str
    reason: str
    onset: Onset
    evidence: Evidence = "strong"
    chars: int = 0
    label: str | None = None
    advice: str | None = None

    @property
    def summary(self) -> str:
        """The reason and the label, for the model or the person."""
        return f"{self.reason} Repeated: `{self.label}`." if self.label else self.reason

    @property
    def in_response(self) -> bool:
        return bool(self.onset.channel and self.chars)


class BaseEvent(Struct, frozen=True, tag_field="type"):
    session: str
    epoch: int
    version: int


# The fields of `BaseEvent`, with which every event opens.
Stamp = tuple[str, int, int]


class Detected(BaseEvent, frozen=True, tag="detected"):
    """A rule fired. `corrected` or `stopped` follows when the action is `correct` or `stop`."""

    detection: Detection
    action: Action
    response: ResponseId | None = None


class Corrected(BaseEvent, frozen=True, tag="corrected"):
    """Cut the response if `abort`, then send `message` to the model, visibly."""

    detection: Detection
    message: str
    abort: bool
    response: ResponseId | None = None


class Stopped(BaseEvent, frozen=True, tag="stopped"):
    """End the run, send the model nothing, tell the person, and never report success."""

    detection: Detection
    abort: bool
    response: ResponseId | None = None


class Deliberate(BaseEvent, frozen=True, tag="deliberate"):
    """The agent answered that this repeating is deliberate. A `notice` for the person follows."""

    detection: Detection


class Allowed(BaseEvent, frozen=True, tag="allowed"):
    """The person allowed this repeating for the session, and any stop is lifted.

    `pattern` would allow it in `may_repeat`, and needs `labels`. `save` tells that the person asked for that.
    """

    detection: Detection
    pattern: str | None = None
    save: bool = False


class Reset(BaseEvent, frozen=True, tag="reset"):
    """A new epoch began, by the `reset` control or by an instruction that cleared a correction or stop."""


class Enabled(BaseEvent, frozen=True, tag="enabled"):
    """The guard was switched on."""


class Disabled(BaseEvent, frozen=True, tag="disabled"):
    """The guard was switched off."""


class Retry(BaseEvent, frozen=True, tag="retry"):
    """Repeat the failed request after `delay_s`, adding nothing to the model's context."""

    error_class: ErrorClass = field(name="class")
    attempt: int
    delay_s: float


class GaveUp(BaseEvent, frozen=True, tag="gave-up"):
    """Show the error. `delay_s` is the time until a quota resets, when that is known."""

    error_class: ErrorClass = field(name="class")
    attempt: int
    delay_s: float | None
    reason: str


class Round(BaseEvent, frozen=True, tag="round"):
    """Send `message` as the next prompt."""

    round: int
    message: str


RoundsCause = Literal["request", "interrupted", "same", "limit", "error", "stopped"]


class RoundsStopped(BaseEvent, frozen=True, tag="rounds-stopped"):
    """The rounds ended after round `round`. `reason` is for the person, `cause` for programs."""

    round: int
    reason: str
    cause: RoundsCause


class Reorient(BaseEvent, frozen=True, tag="reorient"):
    """Pass `message` to the model."""

    message: str


class Checkpoint(BaseEvent, frozen=True, tag="checkpoint"):
    """The agent recorded a checkpoint. The fields are whole."""

    level: str
    scope: str
    state: str
    next: str


class Notice(BaseEvent, frozen=True, tag="notice"):
    """Show `message` to the person. It is never for the model."""

    message: str


class Replied(BaseEvent, frozen=True, tag="replied"):
    """The text was a command to unstuck. Show `message` to the person, and give the model neither."""

    message: str


Event = (
    Detected
    | Corrected
    | Stopped
    | Deliberate
    | Allowed
    | Reset
    | Enabled
    | Disabled
    | Retry
    | GaveUp
    | Round
    | RoundsStopped
    | Reorient
    | Checkpoint
    | Notice
    | Replied
)
