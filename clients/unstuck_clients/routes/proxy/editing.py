"""Makes the list of messages that the model sees from the one that the agent sent."""

import copy
from collections.abc import Iterator

from ...formats.fields import Record, as_records, as_text
from .amendments import Amendment, Amendments, Beginning
from .apis import Api
from .history import History, digest

_Slot = tuple[Record, str]
_SEALS = ("signature", "data", "id", "encrypted_content")
_LISTS = ("content", "summary", "reasoning_details")


class _Ours(str):
    """A message of ours among the agent's, until it is given its form."""


Draft = list[Record | _Ours]


def amended(history: History, amendments: Amendments) -> Draft | None:
    """The messages up to `history.end`, with all that was changed before. None if nothing was."""
    draft: Draft = []
    copied = 0
    for entry in history.entries:
        if not entry.answer:
            continue
        correction, cut = amendments.correction_at(entry.before), amendments.cut_in(entry)
        if correction or cut:
            answer = history.messages[entry.start : entry.stop]
            draft += history.messages[copied : entry.start]
            draft += ours(*(each.message for each in (correction, cut) if each))
            draft += _without_cut(copy.deepcopy(answer), cut) if cut else answer
            copied = entry.stop
    return [*draft, *history.messages[copied : history.end]] if copied else None


def ours(*texts: str | None) -> Draft:
    return [_Ours(text) for text in texts if text]


def written(draft: Draft, api: type[Api], *, folded: bool) -> list[Record]:
    """`folded` adds ours to the message before it, for chat templates that want the roles to take turns."""
    messages: list[Record] = []
    for each in draft:
        if not isinstance(each, _Ours):
            messages.append(each)
        elif folded and messages and messages[-1].get("role") in ("user", "tool"):
            content = messages[-1].get("content")
            if isinstance(content, list):
                content = [*content, {"type": "text", "text": str(each)}]
            else:
                content = f"{as_text(content)}\n\n{each}"
            messages[-1] = messages[-1] | {"content": content}
        else:
            messages.append(api.user_message(str(each)))
    return messages


def _without_cut(answer: list[Record], cut: Amendment) -> list[Record]:
    _remove(list(_reply_slots(answer)), cut.texts, cut.kept_chars)
    for slots in _thinking_slots(answer):
        _remove(slots, cut.thoughts, 0)
    for message in answer:
        for field in _LISTS:
            if isinstance(message.get(field), list):
                message[field] = [part for part in message[field] if not _is_remnant(part, cut)]
    return [message for message in answer if not _is_sealed(message, cut) and _holds_something(message)]


def _reply_slots(answer: list[Record]) -> Iterator[_Slot]:
    for message in answer:
        if isinstance(message.get("content"), str):
            yield message, "content"
        for part in as_records(message.get("content")):
            if part.get("type") in ("text", "output_text"):
                yield part, "text"


def _thinking_slots(answer: list[Record]) -> Iterator[list[_Slot]]:
    """Each place where the thinking may stand in full. Some servers fill several."""
    for field in ("reasoning_content", "reasoning", "thinking"):
        yield [(message, field) for message in answer]
    for field in _LISTS:
        parts = (part for message in answer for part in as_records(message.get(field)))
        yield [
            (part, key)
            for part in parts
            if part.get("type") not in ("text", "output_text")
            for key in ("thinking", "text", "summary")
        ]


def _remove(slots: list[_Slot], beginnings: tuple[Beginning, ...], kept_chars: int) -> None:
    slots = [(holder, key) for holder, key in slots if isinstance(holder.get(key), str)]
    whole = "".join(holder[key] for holder, key in slots)
    text = whole.lstrip()
    if not (found := next((beginning for beginning in beginnings if beginning.begins(text)), None)):
        return
    left, kept = len(whole) - len(text) + found.chars, text[:kept_chars]
    for holder, key in slots:
        # A later part may be signed, white space and all.
        if left > 0:
            rest, left = holder[key][left:], left - len(holder[key])
            holder[key], kept = kept + (rest if kept_chars else rest.lstrip()), ""


def _is_sealed(part: Record, cut: Amendment) -> bool:
    return any(digest(as_text(part.get(key))) in cut.seals for key in _SEALS)


def _is_remnant(part: object, cut: Amendment) -> bool:
    """Providers refuse an empty text, and thinking that has no signature."""
    if not isinstance(part, dict):
        return False
    is_empty = "" in (part.get("text"), part.get("thinking"), part.get("summary"))
    return _is_sealed(part, cut) or (is_empty and not part.get("signature"))


def _holds_something(message: Record) -> bool:
    if message.get("type") not in (None, "message", "reasoning"):
        return True
    return any(map(message.get, (*_LISTS, "encrypted_content", "tool_calls", "function_call", "refusal")))
