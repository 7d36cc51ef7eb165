"""What a hook says to the person, and the little that it says to a model that it stopped."""

from ...printable import printable
from .reports import Json

# A stopped model may get to read these, so they do not say how to lift the stop.
HALT = "Stopped by unstuck."
DENIAL = "[unstuck] This run is stopped, because it kept looping. Make no more calls, and end your turn"

RESTARTED = "unstuck's daemon had died and was started again. It has forgotten any `off` or stop."
CARRY_ON = "The stop is lifted: tell the agent to continue."


def summary(detection: Json) -> str:
    label = detection.get("label")
    return printable(f"{detection['reason']} Repeated: `{label}`." if label else detection["reason"])


def corrected(who: str, detection: Json) -> str:
    return f'unstuck corrected {who}: {summary(detection)} If this is intended, send "unstuck allow".'


def stopped(who: str, detection: Json) -> str:
    return (
        f"unstuck stopped {who}: {summary(detection)}\n"
        'Give a new instruction, or send "unstuck allow" if the repeating is intended.'
    )


def subagent_stopped(detection: Json) -> str:
    return f"[unstuck] A subagent was stopped before it finished, because it was stuck. {summary(detection)}"


def fault(cause: str) -> str:
    return f"unstuck could not guard this step, and the agent carries on: {cause}. Run `unstuck doctor`."
