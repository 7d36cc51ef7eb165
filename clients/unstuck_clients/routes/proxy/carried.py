"""Keeps amendments with their responses when a client drops or shortens the messages before them."""

from .amendments import Amendment, Amendments, key_of_cut
from .history import Entry

_Changes = tuple[Amendment | None, Amendment | None]


class CarriedAmendments:
    """Follows one conversation. Only a response with calls can be known again, by their ids."""

    def __init__(self, amendments: Amendments) -> None:
        self._amendments = amendments
        self._by_response: dict[tuple[str, ...], _Changes] = {}

    def remember(self, entries: list[Entry]) -> None:
        found = ((entry, self._changes(entry, entry.before)) for entry in entries if entry.answer)
        self._by_response = {_identity(entry): changes for entry, changes in found if any(changes)}

    def refile(self, entries: list[Entry], old_head: str) -> None:
        """The last entry is the response to the request that `old_head` stands for."""
        for entry in entries:
            if not (entry.answer and entry.answer.call_ids):
                continue
            known = self._by_response.get(_identity(entry), (None, None))
            correction, cut = self._changes(entry, old_head) if entry is entries[-1] else known
            if correction:
                self._amendments.file(entry.before, correction)
            if cut:
                self._amendments.file(key_of_cut(entry.before, entry.answer.mark), cut)

    def _changes(self, entry: Entry, place: str) -> _Changes:
        return self._amendments.correction_at(place), self._amendments.cut_in(entry, place)


def _identity(entry: Entry) -> tuple[str, ...]:
    return (entry.mark, *entry.answer.call_ids) if entry.answer else ()
