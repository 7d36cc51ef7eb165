"""The rules that read tool calls and turns."""

from unstuck_protocol import Detection, Onset

from ...evidence.calls.call import SeenCall
from ...evidence.calls.recent import RecentCalls
from ...evidence.calls.signs import Excuse
from ...evidence.calls.turn_words import TurnWords
from ..excuses import MAX_ROOM
from ..rule import Answer, Feed, Rule


class CallRule(Rule):
    inputs = Feed.CALL
    warned = False  # it has corrected an excused repeat since a call last succeeded with news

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
        self.warned |= detection.evidence != self.evidence
        self.clear()

    def needed(self, count: int, least: int = 2) -> int:
        """`count` at the sensitivity in force. Eagerness alone never takes it below `least`."""
        return max(min(count, least), round(count * self.sensitivity.calls))

    def room(self, excuse: Excuse | None) -> float:
        """How many times the usual evidence it takes."""
        return 1 if excuse is None else MAX_ROOM if self.warned else excuse.room

    def found(self, reason: str, step: int, excuse: Excuse | None = None) -> Detection:
        weak = excuse is not None and not (self.warned and excuse.stops)
        return Detection(
            self.kind, reason, Onset(step), "weak" if weak else self.evidence, advice=self.advice
        )
