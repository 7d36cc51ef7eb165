"""Counts every passage of `window_words` words, for the literal rules."""

from collections import deque
from typing import NamedTuple

from unstuck_protocol import Settings

_BASE = 0x9E3779B97F4A7C1
_MODULUS = 2**61 - 1
_MIN_REMEMBERED = 4096
_MAX_REMEMBERED = 32_768


class Window(NamedTuple):
    """The passage that ends with the newest word."""

    end: int  # in words
    offset: int  # where its first appearance began
    appearances: int  # that do not overlap
    counted_end: int  # where the last of those ended
    lag: int  # words since it last appeared, overlapping or not; 0 the first time


class Windows:
    def __init__(self, settings: Settings) -> None:
        self._size = settings.window_words
        self._leaving = pow(_BASE, self._size, _MODULUS)
        self._words: deque[tuple[int, int]] = deque()
        self._hash = 0
        self._count = 0
        self._generation = min(
            max(_MIN_REMEMBERED, 2 * self._size * settings.matched_windows), _MAX_REMEMBERED
        )
        self._recent: dict[int, Window] = {}
        self._older: dict[int, Window] = {}

    def add(self, word: int, offset: int) -> Window | None:
        self._count += 1
        self._words.append((word, offset))
        left = self._words.popleft()[0] if self._count > self._size else 0
        key = self._hash = (self._hash * _BASE + word - left * self._leaving) % _MODULUS
        end = self._count
        if end < self._size:
            return None
        before = self._recent.get(key) or self._older.get(key)
        if before is None:
            window = Window(end, self._words[0][1], 1, end, 0)
        elif end - before.counted_end >= self._size:
            window = Window(end, before.offset, before.appearances + 1, end, end - before.end)
        else:
            window = Window(end, before.offset, before.appearances, before.counted_end, end - before.end)
        if len(self._recent) >= self._generation:
            self._older, self._recent = self._recent, {}
        self._recent[key] = window
        return window
