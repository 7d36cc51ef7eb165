"""What the rules have in common."""

from typing import ClassVar

from unstuck_protocol import Detection, Onset, Settings
from unstuck_protocol.events import Evidence

from .call import Call
from .trail import Trail

_SCALE = {"cautious": 1.35, "balanced": 1.0, "eager": 0.75}
_CORRECTIONS_IN_DOUBT = 3


class Rule:
    kind: ClassVar[str]
    evidence: ClassVar[Evidence] = "strong"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.in_vain = 0  # corrections on doubtful evidence since a call last succeeded with news
        self.clear()

    def clear(self) -> None:
        """Drop the evidence."""

    def see(self, call: Call, trail: Trail) -> Detection | None:
        """Weigh `call`, which `trail` already ends with."""
        raise NotImplementedError

    def needed(self, count: int, least: int = 2) -> int:
        """`count` at the sensitivity in force. Eagerness alone never takes it below `least`."""
        return max(min(count, least), round(count * _SCALE[self.settings.sensitivity]))

    def found(self, reason: str, step: int, doubtful: bool = False) -> Detection:
        """Evidence that healthy work can give too is weak, until it has been corrected in vain."""
        self.clear()
        if doubtful and self.in_vain < _CORRECTIONS_IN_DOUBT and not self.settings.literal_rules:
            self.in_vain += 1
            return Detection(self.kind, reason, Onset(step), "weak")
        return Detection(self.kind, reason, Onset(step), self.evidence)
