"""The conversation in one request, as entries that can be compared with another request's."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from itertools import groupby

from unstuck_protocol import Channel

from ...formats.apis.messages import add_message
from ...formats.apis.parts import is_summary
from ...formats.builder import ReportBuilder, RequestedCall
from ...formats.content import text_of
from ...formats.fields import Record, as_text, first
from .prompts import is_host_note
from .think_tags import without_thoughts


def digest(*texts: str) -> str:
    return blake2b("\0".join(texts).encode(errors="surrogatepass"), digest_size=16).hexdigest()


@dataclass(frozen=True, slots=True)
class Answer:
    """What every client keeps of a response. Thinking and white space are often dropped."""

    mark: str
    call_ids: tuple[str, ...]

    @classmethod
    def of(cls, text: str, calls: Iterable[tuple[str, str]]) -> "Answer":
        calls = list(calls)
        words = "".join(without_thoughts(text).split())
        return cls(digest(words, *(name for _, name in calls)), tuple(call_id for call_id, _ in calls))


@dataclass(frozen=True, slots=True)
class Entry:
    """A response, or a message to the model, at `start:stop` of the request's list.

    `before` and `after` stand for the whole conversation up to it and through it. A user message may be
    several entries, each from its `block` on.
    """

    start: int
    stop: int
    before: str
    after: str
    mark: str
    answer: Answer | None
    has_results: bool
    is_summary: bool
    block: int


class History:
    """System messages are no entries: hosts change them from one request to the next."""

    def __init__(self, messages: list[Record], previous_response: str = "") -> None:
        self.messages = messages
        self.previous_response = previous_response
        self.entries: list[Entry] = []
        self.head = previous_response
        # Where a message to the model goes: before a reply that the client has begun for it.
        self.end = len(messages)
        for by_model, run in groupby(range(len(messages)), lambda index: _is_by_model(messages[index])):
            indexes = list(run)
            if not by_model:
                for index in indexes:
                    self._add_input(index)
            elif indexes[-1] + 1 == len(messages):
                self.end = indexes[0]
            else:
                self._add_answer(indexes[0], indexes[-1] + 1)

    def _add_answer(self, start: int, stop: int) -> None:
        read = AnswerReader(self.messages[start:stop])
        mark = digest(read.answer.mark, *(repr(call.args) for call in read.calls))
        self._add(start, stop, mark, read.answer)

    def _add_input(self, index: int) -> None:
        message = self.messages[index]
        if message.get("role") in ("system", "developer"):
            return
        content = first(message, "content", "output")
        blocks = content if isinstance(content, list) else [content]
        for start, part in _parts(blocks) if message.get("role") == "user" else [(0, blocks)]:
            ids = [
                as_text(first(holder, "tool_call_id", "call_id", "tool_use_id"))
                for holder in (message, *part)
                if isinstance(holder, dict)
            ]
            texts = [_text_of_block(block).strip() for block in part]
            has_results = any(ids) or message.get("role") in ("tool", "function")
            summary = not has_results and any(map(is_summary, texts))
            self._add(index, index + 1, digest(*filter(None, ids), *texts), None, has_results, summary, start)

    def _add(
        self,
        start: int,
        stop: int,
        mark: str,
        answer: Answer | None,
        has_results: bool = False,
        summary: bool = False,
        block: int = 0,
    ) -> None:
        before, self.head = self.head, digest(self.head, mark)
        self.entries.append(Entry(start, stop, before, self.head, mark, answer, has_results, summary, block))


def _parts(blocks: list[object]) -> list[tuple[int, list[object]]]:
    """A user message's parts, and where each starts. A prompt that follows an error may be added as one.

    A host's own notes are left out, since it writes them anew when it resumes.
    """
    parts: list[tuple[int, list[object]]] = []
    for index, block in enumerate(blocks):
        text = block.get("text") if isinstance(block, dict) else None
        if isinstance(text, str) and is_host_note(text):
            continue
        if text or not parts:
            parts.append((index if parts else 0, []))
        parts[-1][1].append(block)
    return parts or [(0, blocks)]


def _is_by_model(message: Record) -> bool:
    if "role" in message:
        return bool(message["role"] == "assistant")
    kind = as_text(message.get("type"))
    return kind in ("reasoning", "item_reference") or kind.endswith("_call")


def _text_of_block(block: object) -> str:
    if not isinstance(block, dict):
        return text_of(block)
    if "tool_use_id" in block:
        return text_of(block.get("content"))
    # Clients move this mark to the newest message.
    return text_of({key: value for key, value in block.items() if key != "cache_control"})


class AnswerReader(ReportBuilder):
    """Takes a whole response apart, and reports nothing."""

    def __init__(self, messages: list[Record]) -> None:
        super().__init__("")
        self.deltas: list[tuple[Channel, str]] = []
        self.calls: list[RequestedCall] = []
        for message in messages:
            add_message(self, message)
        self.text = "".join(text for channel, text in self.deltas if channel == "text")
        self.answer = Answer.of(self.text, ((call.id, call.name) for call in self.calls))

    def say(self, channel: Channel, text: str) -> None:
        self.deltas.append((channel, text))

    def call(self, call: RequestedCall) -> None:
        self.calls.append(call)
        super().call(call)
