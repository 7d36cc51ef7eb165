"""How the model is asked again after a loop in its response was cut."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Remedy:
    """One way of asking again.

    `looped` is what the model sees of the reply that was cut: nothing, all of it, or the part before the
    repeating began. Thinking and calls are always dropped. Kept text with no message after it is a prefilled
    reply, which only some servers continue.

    `message` is True for the guard's correction, False for none, or a wording with `{reason}` and `{kind}`.

    `temperature` raises a lower one in the request. `penalties` are fields for Chat Completions, such as
    `frequency_penalty`. If the upstream refuses either, it is asked without them.

    `restates` puts the user's prompt after the message once more, if that is what the cut response answered.
    """

    looped: Literal["drop", "keep", "trim"] = "drop"
    message: bool | str = True
    temperature: float | None = None
    penalties: Mapping[str, float] = field(default_factory=dict)
    restates: bool = False


# The remedy for each cut of one response, in order. The last one repeats. How many cuts come before a stop
# is the `policy` setting's business.
Recovery = tuple[Remedy, ...]

DEFAULT_RECOVERY: Recovery = (Remedy(),)
