from ...evidence.calls.call import Role, SeenCall
from ...evidence.calls.recent import RecentCalls
from ...evidence.calls.turn_words import TurnWords
from ..examples import Example, says, shell
from ..rule import Answer, Feed, Threshold
from . import CallRule

_MIN_WORDS = 3
# A turn without calls is at work if its visible text has this many new words.
_WORKING_WORDS = 8


class AlikeThinking(CallRule):
    """The thinking of {thinking_turns} turns in a row shared {thinking_similarity} of its words,
    and the calls brought nothing new."""

    kind, rank = "alike_thinking", 2
    inputs = Feed.CALL | Feed.WAIT | Feed.TURN
    catches = Example("Probing", lambda n: says("So why does it hang?") + shell(f"./probe {n}", "no change"))
    leaves = Example("One thought for a batch", lambda n: says("Move the next one.") + shell(f"mv {n} old"))
    thinking_turns = Threshold(4)
    thinking_similarity = Threshold(0.85, ge=0.1, le=1)  # Jaccard, with paths and code set aside

    def clear(self) -> None:
        self._words: set[int] = set()
        self._turns = 0
        self._onset = 0
        self._called = False
        self._news = False

    def see(self, call: SeenCall, recent: RecentCalls) -> None:
        self._called = True
        if not self.settings.literal_rules:
            acted = call.progressed and (call.request.role in (Role.WRITE, Role.READ) or call.result.receipt)
            self._news |= call.new_result or acted or call.room > 1

    def see_turn(self, thinking: TurnWords | None, new_words: int) -> Answer:
        writes = not self._called and new_words >= _WORKING_WORDS and not self.settings.literal_rules
        news = self._news or writes
        self._called = self._news = False
        words = thinking.words() if thinking else set()
        if thinking is None or len(words) < _MIN_WORDS:
            self.clear()
            return None
        if news or len(words & self._words) / len(words | self._words) < self.thinking_similarity:
            self._turns, self._onset = 0, thinking.step
        self._turns += 1
        self._words = words
        if self._turns < self.needed(self.thinking_turns, least=3):
            return None
        calls = "" if self.settings.literal_rules else ", and the calls brought nothing new"
        return self.found(
            f"The thinking was nearly the same in {self._turns} turns in a row{calls}.", self._onset
        )
