"""The rules that read one streamed response."""

import re
from collections import deque

from unstuck_protocol import Detection, Onset
from unstuck_protocol.reports import Channel
from unstuck_protocol.settings_stream import StreamSettings

BLOCK_CHARS = 512
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+|[\W_]{16}")


class ChannelWatch:
    """One channel of one response."""

    def __init__(self, settings: StreamSettings, channel: Channel, step: int) -> None:
        self._settings, self._channel, self._step = settings, channel, step
        self._chars = 0
        self._tail = ""
        self._words: deque[int] = deque(maxlen=settings.window_words * settings.matched_windows)

    def feed(self, block: str) -> Detection | None:
        self._chars += len(block)
        words = _WORD.findall(self._tail + block.casefold())
        self._tail = words.pop()[-64:] if words and block[-1:].isalnum() else ""
        self._words.extend(hash(word) if word[0].isalnum() else 0 for word in words)
        recent = list(self._words)
        if len(recent) == self._words.maxlen:
            for period in range(1, self._settings.window_words + 1):
                if recent[period] == recent[0] and recent[period:] == recent[:-period]:
                    reason = f"One sequence of {period} words repeated across {len(recent)} words."
                    return Detection("period", reason, Onset(self._step, 0, self._channel), chars=self._chars)
        return None

    def finish(self, rest: str) -> Detection | None:
        return self.feed(rest)


class StreamWatch:
    """Opens a watch for each channel of each response."""

    def __init__(self, settings: StreamSettings) -> None:
        self._settings = settings

    def instruction(self, text: str) -> None:
        """Take note of the user's newest instruction."""

    def open(self, channel: Channel, step: int) -> ChannelWatch:
        return ChannelWatch(self._settings, channel, step)
