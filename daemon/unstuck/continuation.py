"""Tells a prompt that only keeps the agent going from a new instruction."""

from unstuck_protocol import Settings

from .patterns import matches
from .wording import Wording


class Continuations:
    def __init__(self, settings: Settings) -> None:
        self._pattern = settings.continuation_pattern
        self._last = 0

    def is_continuation(self, text: str, *, by_person: bool) -> bool:
        if self._pattern is not None:
            return matches(self._pattern, text.strip())
        if text.strip(" .!\n").lower() in ("continue", "go ahead", "keep going"):
            return True
        return not by_person and Wording.of(text).key == self._last

    def note(self, text: str, *, new_epoch: bool) -> None:
        if new_epoch:
            self._last = Wording.of(text).key
