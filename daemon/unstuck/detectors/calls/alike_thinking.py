"""Much the same thinking, turn after turn, while the calls bring nothing new."""

from unstuck_protocol import Detection

from .call import Call, Role
from .rule import Rule
from .speech import Speech
from .trail import Trail

_MIN_WORDS = 3
# A turn without calls is at work if its visible text has this many new words.
_WORKING_WORDS = 8


class AlikeThinking(Rule):
    kind = "alike_thinking"

    def clear(self) -> None:
        self._words: set[int] = set()
        self._turns = 0
        self._onset = 0
        self._called = False
        self._news = False

    def see(self, call: Call, trail: Trail) -> None:
        self._called = True
        self._news |= call.new_result
        if not self.settings.literal_rules:
            acted = call.progressed and (call.request.role in (Role.WRITE, Role.READ) or call.reply.receipt)
            self._news |= acted or call.waiting or call.patience > 1

    def turn_end(self, thinking: Speech | None, new_words: int) -> Detection | None:
        writes = not self._called and new_words >= _WORKING_WORDS and not self.settings.literal_rules
        news = self._news or writes
        self._called = self._news = False
        words = thinking.words() if thinking else set()
        if thinking is None or len(words) < _MIN_WORDS:
            self.clear()
            return None
        if news or len(words & self._words) / len(words | self._words) < self.settings.thinking_similarity:
            self._turns, self._onset = 0, thinking.step
        self._turns += 1
        self._words = words
        if self._turns < self.needed(self.settings.thinking_turns, least=3):
            return None
        return self.found(
            f"The thinking was nearly the same in {self._turns} turns in a row, "
            "and the calls brought nothing new.",
            self._onset,
        )
