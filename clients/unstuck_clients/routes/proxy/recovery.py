"""How the model is asked again after a loop in its response was cut."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ...formats.fields import Record


@dataclass(frozen=True)
class Remedy:
    """One way of asking again.

    `looped` is what the model sees of the reply that was cut: nothing, all of it, or the part before the
    repeating began. Thinking and calls are always dropped. Kept text with no message after it is a prefilled
    reply, which only some servers continue.

    `message` is True for the guard's correction, False for none, or a wording with `{reason}` and `{kind}`.

    `temperature` raises a lower one in the request. `penalties` are fields for Chat Completions, such as
    `frequency_penalty`. If the upstream refuses either, it is asked without them.
    """

    looped: Literal["drop", "keep", "trim"] = "drop"
    message: bool | str = True
    temperature: float | None = None
    penalties: Mapping[str, float] = field(default_factory=dict)

    def warms(self, request: Record) -> bool:
        """With no temperature, the server samples already, and reasoning models refuse the field."""
        asked = request.get("temperature")
        return self.temperature is not None and isinstance(asked, int | float) and asked < self.temperature


# The remedy for each cut of one response, in order. The last one repeats. How many cuts come before a stop
# is the `policy` setting's business.
Recovery = tuple[Remedy, ...]

# A small model recites a message rather than follow it, so sampling comes first. `make cure` compares them.
DEFAULT_RECOVERY: Recovery = (
    Remedy(message=False, temperature=0.7, penalties={"frequency_penalty": 0.5}),
    Remedy(temperature=0.7),
)


def fitted(recovery: Recovery, request: Record) -> Recovery:
    """Asking with no message is for a request whose low temperature kept the model in its loop."""
    return (*(each for each in recovery[:-1] if each.message or each.warms(request)), recovery[-1])


def is_trial(recovery: Recovery, cuts: int) -> bool:
    """Is the model told nothing after this many cuts, with more to try? Then no stop may rest on that cut."""
    return cuts < len(recovery) and not recovery[cuts - 1].message
