"""The words that prompts and replies have used since a call last brought news. It outlasts an epoch,
because two agents that only acknowledge each other seem to give a new instruction each time."""

from ..gist import Wording

_MIN_WORDS = 2
_KEPT_WORDS = 512


class Exchange:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._replied: set[int] = set()
        self._prompted: set[int] = set()
        self._last_reply_was_old = False

    def replied(self, reply: Wording) -> float:
        """Returns the share of its words that no earlier reply had. A new number makes it all new."""
        words = reply.topic | reply.numbers
        is_comparable = len(words) >= _MIN_WORDS and reply.numbers <= self._replied
        share = len(words - self._replied) / len(words) if is_comparable else 1.0
        self._replied = _joined(self._replied, words)
        self._last_reply_was_old = share == 0
        return share

    def prompted(self, text: str) -> bool:
        """Does this prompt only restate what was said, in answer to a reply that did the same?"""
        if not self._replied:
            return False
        prompt = Wording.of(text)
        words = prompt.topic | prompt.numbers
        is_old = len(words) >= _MIN_WORDS and words <= self._prompted | self._replied
        self._prompted = _joined(self._prompted, words)
        return is_old and self._last_reply_was_old and "?" not in text


def _joined(known: set[int], words: frozenset[int]) -> set[int]:
    return known | words if len(known) < _KEPT_WORDS else set(words)
