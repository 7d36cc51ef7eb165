"""What the client has been shown of one response, across its cuts."""

import io
import re

from unstuck.for_clients import CUT_MARK
from unstuck_protocol import Channel

from ...formats.apis.deltas import Deltas
from .amendments import Amendment, Beginning, key_of_cut
from .apis import Api
from .history import Answer, digest
from .think_tags import CLOSE, OPEN, without_thoughts

# With this much looped text in it, a response is like no other.
_TELLING_CHARS = 200
_FENCE = re.compile(r"^[ \t]*(`{3,})[^`\n]*$", re.MULTILINE)


class Shown:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._reply, self._thinking = io.StringIO(), io.StringIO()
        self._cut_reply = self._cut_thinking = ""
        self._cut_seals: frozenset[str] = frozenset()
        self._kept_chars = 0

    def add(self, deltas: Deltas) -> None:
        for channel, text in deltas:
            if channel != "tool_args":
                (self._reply if channel == "text" else self._thinking).write(text)

    @property
    def reply(self) -> str:
        return self._reply.getvalue()

    @property
    def last_reply(self) -> str:
        """The words since the last cut."""
        return without_thoughts(self.reply.lstrip()[len(self._cut_reply) :]).lstrip()

    @property
    def first_plain_reply(self) -> str:
        """The reply so far, unless thinking or an earlier cut is mixed into it."""
        return "" if self._cut_reply or OPEN in self.reply else self.reply

    def cut(self, looped: Channel | None, goes_on_from: str = "") -> bytes:
        """Returns the events that close the cut response. The next may go on from a start of its reply."""
        reply = self.reply
        # It also tells a guard in the agent, which has read the same text, not to correct it again.
        mark = "" if goes_on_from else CUT_MARK
        if reply.rfind(OPEN) > reply.rfind(CLOSE):
            ending, thought = mark + CLOSE, ""
        else:
            ending, thought = mark * (looped == "text"), mark * (looped == "thinking")
        if reply and not goes_on_from:
            ending += _closing_fence(without_thoughts(reply)) + "\n\n"
        frames = self._api.seam(ending, thought)
        for frame in frames:
            self.add(self._api.deltas(frame.payload))
        self._cut_reply = self.reply.lstrip() if goes_on_from else self.reply.strip()
        self._cut_thinking = self._thinking.getvalue().strip()
        self._cut_seals = frozenset(map(digest, self._api.seals))
        self._kept_chars = len(goes_on_from.lstrip())
        return b"".join(frame.raw for frame in frames)

    def answer(self) -> Answer:
        return Answer.of(self.reply, self._api.calls)

    def amendment(self, before: str, answer: Answer, message: str | None) -> tuple[str, Amendment]:
        """How later requests must be changed, and the key to file that under."""
        visible = without_thoughts(self._cut_reply).strip()
        # Some clients take inline thinking out of the reply.
        texts = tuple(Beginning.of(text) for text in dict.fromkeys((self._cut_reply, visible)) if text)
        thoughts = (Beginning.of(self._cut_thinking),) if self._cut_thinking else ()
        key = key_of_cut(None if len(visible) >= _TELLING_CHARS else before, answer.mark)
        return key, Amendment(message, texts, thoughts, self._cut_seals, self._kept_chars)


def _closing_fence(reply: str) -> str:
    """Without it, the next response would be shown as part of the code that was cut."""
    opened = ""
    for fence in _FENCE.findall(reply):
        opened = "" if opened and fence.startswith(opened) else opened or fence
    return opened and f"\n{opened}"
