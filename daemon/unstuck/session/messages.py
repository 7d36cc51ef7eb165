"""What unstuck says about a loop, and how it knows its own words when they come back as a prompt."""

import re
from collections import deque

from unstuck_protocol import Detection, Settings

MARKER = "[unstuck]"
# Where the proxy has cut a response. It is one character, so that no two blocks can share it.
CUT_MARK = "\N{BLACK SCISSORS}"
_CORRECTION = (
    f"{MARKER} You appear to be stuck. {{reason}} {{advice}} "
    "If nothing is left to try, say what blocks you and end your turn.{offer}"
)
_ADVICE = "Stop this approach. Restate what you have verified so far, then choose a different next action."
_OFFER = (
    ' If this repeating is intended, write "unstuck: deliberate" followed by your own reason, {where}, '
    "and carry on."
)
_IN_A_CALL = "in your reply or in a comment in your next call"
# Anywhere later would come after the next cut.
_AT_THE_START = "at the very start of your next reply"
_FIELD = re.compile(r"\{(kind|reason|advice|offer)\}")
# The markers outlive the hashes: a restarted daemon, or a replay, still meets them.
_MARKED = re.compile(r"\s*\[(unstuck|loop, round \d+)\]")


def corrective_message(settings: Settings, detection: Detection, *, offers: bool) -> str:
    where = _AT_THE_START if detection.in_response else _IN_A_CALL
    fields = {
        "kind": detection.kind,
        "reason": detection.summary,
        "advice": detection.advice or _ADVICE,
        "offer": _OFFER.format(where=where) if offers else "",
    }
    return _FIELD.sub(lambda found: fields[found[1]], settings.message or _CORRECTION)


def deliberate_notice(detection: Detection) -> str:
    return f"The agent says that {_repeating(detection)} is deliberate, so it gets more room."


def allowed_notice(detection: Detection) -> str:
    return f"For the rest of this session, {_repeating(detection)} is allowed."


def _repeating(detection: Detection) -> str:
    return f"repeating `{detection.label}`" if detection.label else f"this repeating ({detection.kind})"


def prompt_hash(text: str) -> int:
    return hash(text.strip())


class OwnMessages:
    def __init__(self) -> None:
        self._hashes: deque[int] = deque(maxlen=16)

    def add(self, text: str) -> None:
        self._hashes.append(prompt_hash(text))

    def were_sent(self, text: str) -> bool:
        return prompt_hash(text) in self._hashes

    def __contains__(self, text: str) -> bool:
        return self.were_sent(text) or _MARKED.match(text) is not None
