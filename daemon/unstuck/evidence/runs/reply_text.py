"""The visible text of one response. A short reply is read when it ends; a long one is only summed."""

import re
from zlib import crc32

from ..gist import Wording
from .stance import Stance, stance_of

_SHORT_CHARS = 768
_TAIL_CHARS = 256
_TIMED_CHARS = 4096
# Reading times as `Wording` does would cost too much, so plain forms are dropped, early on only.
_TIME = re.compile(r"\d(?:\d{3}-\d\d-\d\d|\d?:\d\d(?::\d\d)?|\d{0,5}(?:\.\d{1,6})?m?s\b)")


class ReplyText:
    def __init__(self) -> None:
        self._held = ""
        self._chars = 0
        self._sum: int | None = None

    def add(self, block: str) -> None:
        self._held += block
        self._chars += len(block)
        if len(self._held) > _SHORT_CHARS:
            # Cut between words, so that no time is split.
            latest = len(self._held) - _TAIL_CHARS
            cut = self._held.rfind(" ", latest - _TAIL_CHARS, latest) + 1 or latest
            self._sum = self._summed(self._held[:cut])
            self._held = self._held[cut:]

    def read(self) -> tuple[Wording, Stance]:
        stance = stance_of(self._held)
        if self._sum is None:
            return Wording.of(self._held), stance
        key = self._summed(self._held) + 1
        return Wording(key, frozenset(), frozenset(), 0), Stance.DELIVERS | stance & Stance.WAITING

    def _summed(self, text: str) -> int:
        if self._chars <= _TIMED_CHARS:
            text = _TIME.sub("", text)
        return crc32(text.encode(errors="surrogatepass"), self._sum or 0)
