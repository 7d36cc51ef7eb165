"""Counts every passage of `window_words` words, for the literal rules."""

from array import array
from collections.abc import Callable
from typing import NamedTuple

from unstuck_protocol import Settings

from .block import Block
from .hashed_words import Words

_BASE = 0x27D4EB2F
_MODULUS = 2**59 - 55
_MIN_REMEMBERED = 4096
_MAX_REMEMBERED = 32_768

# A passage that has appeared before. In words: where it ends, where it first ended, how often it has appeared
# without overlapping, where the last of those ended, and how far back it last appeared, overlapping or not.
Window = tuple[int, int, int, int, int]


class Recurring(NamedTuple):
    """One block's passages that have appeared before."""

    windows: list[Window]
    offset_of: Callable[[int], int]  # where the passage began that ends with this word


class Windows:
    def __init__(self, settings: Settings) -> None:
        self._size = settings.window_words
        self._leaving = pow(_BASE, self._size, _MODULUS)
        self._words = Words()
        self._hashes = array("I")
        self._trace = bytearray()  # one byte of each hash
        # In words: how many were read, how many of them were counted, and up to where a passage may recur.
        self._read = self._counted = self._suspect_until = 0
        self._held, self._key = [0] * self._size, 0
        self._generation = min(
            max(_MIN_REMEMBERED, 2 * self._size * settings.matched_windows), _MAX_REMEMBERED
        )
        # Most passages appear once, and then only their end is kept.
        self._recent: dict[int, int | Window] = {}
        self._older: dict[int, int | Window] = {}

    def read(self, block: Block, last: bool) -> Recurring | None:
        """Counting is dear, so it waits until a part of a passage has come back, and then catches up."""
        hashes = array("I", self._words.read(block, last))
        before, self._read = self._read, self._read + len(hashes)
        if len(self._trace) > 2 * self._generation:
            kept = self._generation * 3 // 2
            del self._hashes[:-kept], self._trace[:-kept]
        self._hashes += hashes
        self._trace += hashes.tobytes()[:: hashes.itemsize]
        self._probe(before)
        if self._suspect_until <= before or not hashes:
            return None
        keys = self._keys(self._hashes[self._counted - self._read :].tolist())
        self._counted = self._read
        if len(self._recent) >= self._generation:
            self._older, self._recent = self._recent, {}
        return Recurring(self._count_each(keys, self._read - len(keys) + 1), self._offset_of)

    def _probe(self, before: int) -> None:
        """Every passage holds one of these parts whole."""
        trace, part = self._trace, max(self._size // 3, 1)
        stride = self._size - part + 1
        for end in range(before + stride - before % stride, self._read + 1, stride):
            at = len(trace) - self._read + end
            if at > part and trace.find(trace[at - part : at], 0, at - 1) >= 0:
                self._suspect_until = end - part + self._size

    def _keys(self, words: list[int]) -> list[int]:
        """A rolling hash, of the passage that ends with each word."""
        held, key, leaving = self._held + words, self._key, self._leaving
        keys = [
            key := (key * _BASE + word - left * leaving) % _MODULUS
            for word, left in zip(words, held, strict=False)
        ]
        self._held, self._key = held[len(words) :], key
        return keys

    def _count_each(self, keys: list[int], first_end: int) -> list[Window]:
        recent, older, size = self._recent, self._older, self._size
        windows = []
        for end, key in enumerate(keys, first_end):
            before = recent.get(key) or older.get(key)
            if before is None:
                recent[key] = end
                continue
            last, first, appearances, counted, _ = (
                (before, before, 1, before, 0) if isinstance(before, int) else before
            )
            if end - counted >= size:
                appearances, counted = appearances + 1, end
            window = recent[key] = (end, first, appearances, counted, end - last)
            windows.append(window)
        return windows

    def _offset_of(self, end: int) -> int:
        return self._words.offset(end - self._size)
