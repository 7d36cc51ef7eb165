"""Finds the conversation that a request carries on.

A request is never added to a conversation that has seen something else: if in doubt it gets a new one,
which reads the request from its start. That costs time, and cannot make two agents add up to a loop.
"""

import time
from collections.abc import Callable

from .conversation import Conversation
from .history import History

MAX_IDLE = 512
# For so long after a cut or a stop in a response, the same request is a retry, and then a fresh start.
RETRY_WINDOW_S = 60.0


class Conversations:
    """Holds those that have no request under way, so that two requests never share one."""

    def __init__(self, begin: Callable[[str], Conversation]) -> None:
        self.begin = begin
        self._idle: list[Conversation] = []

    def take(self, scope: str, history: History, model: str = "") -> tuple[Conversation, int]:
        """The conversation, and how many of the history's entries it has seen."""
        candidates = [
            each
            for each in reversed(self._idle)
            if each.scope == scope and not _falls_back(each, history, model)
        ]
        for find in (_carried_on, _referred_to, _rewritten, _summarised):
            if found := find(candidates, history):
                self._idle.remove(found[0])
                return found
        return self.begin(scope), 0

    def put_back(self, conversation: Conversation) -> None:
        conversation.idle_since = time.monotonic()
        self._idle.append(conversation)
        if len(self._idle) > MAX_IDLE:
            self._idle.pop(0).close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


_Found = tuple[Conversation, int] | None


def _falls_back(conversation: Conversation, history: History, model: str) -> bool:
    """The request whose response looped goes to another model, which has done nothing wrong."""
    has_looped = bool(conversation.cuts or conversation.stopped_in_response)
    return has_looped and conversation.head == history.head and conversation.model != model


def _carried_on(candidates: list[Conversation], history: History) -> _Found:
    """The request begins with the whole of the last one."""
    lengths = {entry.after: length for length, entry in enumerate(history.entries, 1)}
    best: tuple[tuple[int, bool], Conversation] | None = None
    for each in candidates:
        if not (known := lengths.get(each.head)):
            continue
        added = history.entries[known:]
        kept = added[0].answer if added else None
        same_answer = bool(kept and each.answer and kept.mark == each.answer.mark)
        if each.answer:
            # Clients may reword a response. But a cut must not count against a twin that got another.
            fits = same_answer or (kept is not None and not each.cuts)
        elif each.cuts or each.stopped_in_response:
            is_recent = time.monotonic() - each.idle_since < RETRY_WINDOW_S
            fits = not any(entry.has_results for entry in added) if added else is_recent
        else:
            fits = True
        if fits and (best is None or (known, same_answer) > best[0]):
            best = (known, same_answer), each
    return best and (best[1], best[0][0])


def _referred_to(candidates: list[Conversation], history: History) -> _Found:
    """The provider keeps the history, and the request names its last response."""
    named = history.previous_response
    return next(((each, 0) for each in candidates if named and each.response_id == named), None)


def _rewritten(candidates: list[Conversation], history: History) -> _Found:
    """Old messages were dropped or shortened, but the last response is there, with its calls' own ids."""
    for known in reversed(range(len(history.entries))):
        if answer := history.entries[known].answer:
            found = (each for each in candidates if each.has_new_call_ids and each.answer == answer)
            return next(((each, known) for each in found), None)
    return None


def _summarised(candidates: list[Conversation], history: History) -> _Found:
    """A summary has just replaced the history of the only conversation that it can be of."""
    entries = history.entries
    known = next((index for index, entry in enumerate(entries) if entry.is_summary), None)
    if known is None or any(entry.answer for entry in entries):
        return None
    found = [each for each in candidates if each.opening == entries[0].mark or (each.scope and known == 0)]
    if len(found) != 1 or found[0].head == history.head:
        return None
    found[0].summary = entries[known].mark
    return found[0], known
