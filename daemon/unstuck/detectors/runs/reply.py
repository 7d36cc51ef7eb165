"""The newest visible text of a run, hashed as it comes."""

from dataclasses import replace
from zlib import crc32

from ...wording import Wording
from .stance import Stance, stance_of

_HELD_CHARS = 600
_READ_CHARS = 4000
_SILENCE = Wording.of("")


class Reply:
    def __init__(self) -> None:
        self._held = ""
        self._chars = 0
        self._wording = _SILENCE
        self._stance = Stance.NONE
        self._rest = 0

    def add(self, block: str) -> None:
        if self._chars > _READ_CHARS:
            # From here on the text is compared to the letter, which costs next to nothing.
            self._rest = crc32(block.encode(errors="surrogatepass"), self._rest)
            return
        self._chars += len(block)
        self._held += block
        if len(self._held) > _HELD_CHARS:
            self._hash_whole_sentences()

    def read(self) -> tuple[Wording, Stance]:
        wording = self._wording.then(Wording.of(self._held))
        if self._chars > _READ_CHARS:
            return replace(wording, key=wording.key ^ self._rest), Stance.DELIVERS
        stance = self._stance | stance_of(self._held)
        return wording, stance if self._chars == len(self._held) else stance & ~Stance.PROMISES

    def _hash_whole_sentences(self) -> None:
        text = self._held
        earliest = len(text) - _HELD_CHARS // 2
        cut = max(text.rfind("\n", earliest), text.rfind(". ", earliest)) + 1
        cut = cut or text.rfind(" ", earliest) + 1 or len(text)
        self._wording = self._wording.then(Wording.of(text[:cut]))
        self._stance |= stance_of(text[:cut])
        self._held = text[cut:]
