"""The corrective message, and how unstuck knows its own words when they come back as a prompt."""

import re
from collections import deque

from unstuck_protocol import Detection, Settings

MARKER = "[unstuck]"
_CORRECTION = (
    f"{MARKER} You appear to be stuck. {{reason}} Stop this approach. Restate what you have verified so far, "
    "then choose a different next action. If none is left, say what blocks you and end your turn."
)
# The markers outlive the hashes: a restarted daemon, or a replay, still meets them.
_MARKED = re.compile(r"\s*\[(unstuck|loop, round \d+)\]")


def corrective_message(settings: Settings, detection: Detection) -> str:
    template = settings.message or _CORRECTION
    return template.replace("{kind}", detection.kind).replace("{reason}", detection.reason)


def prompt_hash(text: str) -> int:
    return hash(text.strip())


class OwnMessages:
    def __init__(self) -> None:
        self._hashes: deque[int] = deque(maxlen=16)

    def add(self, text: str) -> None:
        self._hashes.append(prompt_hash(text))

    def __contains__(self, text: str) -> bool:
        return prompt_hash(text) in self._hashes or _MARKED.match(text) is not None
