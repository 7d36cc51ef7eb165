"""The guard's states, and what is done about a detection.

Invariants:
- Only `watching` gathers evidence, and `stopped` in a run that the host has let go on.
- `off` is the person's switch: nothing but `on` leaves it.
- A stop is cleared by a new epoch by `allow` or by switching off, never by `on`, `pause` or `resume`.
- While any program holds a pause, a session that would be watching is paused.
- Weak evidence and notices never count towards a stop.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from unstuck_protocol import Action, Detection, Settings
from unstuck_protocol.requests import State

Trigger = Literal["on", "off", "held", "released", "new-epoch", "allowed", "stop"]

# A trigger that is not listed for a state leaves it as it is.
TRANSITIONS: dict[State, dict[Trigger, State]] = {
    "watching": {"off": "off", "held": "paused", "stop": "stopped"},
    "paused": {"off": "off", "released": "watching"},
    "off": {"on": "watching"},
    "stopped": {"off": "off", "new-epoch": "watching", "allowed": "watching"},
}

ACTIONS: tuple[Action, ...] = get_args(Action)


def next_state(state: State, trigger: Trigger, *, held: bool) -> State:
    state = TRANSITIONS[state].get(trigger, state)
    return TRANSITIONS[state].get("held" if held else "released", state)


def default_action(settings: Settings, detection: Detection, strikes: int) -> Action:
    """`strikes` is the number of corrections in this epoch that count towards a stop."""
    if detection.evidence == "notice":
        return "notify"
    if detection.evidence == "weak":
        action: Action = settings.weak_policy
    else:
        action = settings.policy[min(strikes, len(settings.policy) - 1)]
    return "notify" if settings.watch_only and action != "ignore" else action


def action_after_stop(settings: Settings, detection: Detection) -> Action:
    """Nothing is sent to the model, and it has had its chance."""
    return "stop" if detection.evidence == "strong" and not settings.watch_only else "notify"


@dataclass(frozen=True)
class Overrides:
    """The library's replacements. One that returns None leaves the default in force."""

    policy: Callable[[Detection, int, bool], Action | None] | None = None
    message: Callable[[Detection], str | None] | None = None
    is_continuation: Callable[[str], bool | None] | None = None
