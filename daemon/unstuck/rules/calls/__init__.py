"""The rules that read tool calls and turns."""

from unstuck_protocol import Detection, Onset

from ...evidence.calls.call import SeenCall
from ...evidence.calls.recent import RecentCalls
from ...evidence.calls.turn_words import TurnWords
from ..rule import Answer, Feed, Rule

_CORRECTIONS_IN_DOUBT = 3


class CallRule(Rule):
    inputs = Feed.CALL
    in_vain = 0  # corrections on doubtful evidence since a call last succeeded with news

    def see(self, call: SeenCall, recent: RecentCalls) -> Answer:
        """Weigh `call`, which `recent` already ends with."""
        raise NotImplementedError

    def see_turn(self, thinking: TurnWords | None, new_words: int) -> Answer:
        raise NotImplementedError

    def see_compaction(self) -> Answer:
        self.clear()
        return None

    def reported(self, detection: Detection) -> None:
        """The arbiter has chosen this rule's answer."""
        self.in_vain += detection.evidence != self.evidence
        self.clear()

    def needed(self, count: int, least: int = 2) -> int:
        """`count` at the sensitivity in force. Eagerness alone never takes it below `least`."""
        return max(min(count, least), round(count * self.sensitivity.calls))

    def found(self, reason: str, step: int, doubtful: bool = False) -> Detection:
        """Evidence that healthy work can give too is weak, until it has been corrected in vain."""
        weak = doubtful and self.in_vain < _CORRECTIONS_IN_DOUBT and not self.settings.literal_rules
        return Detection(self.kind, reason, Onset(step), "weak" if weak else self.evidence)
