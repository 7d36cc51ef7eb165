"""A call that the person keeps allowing belongs in `may_repeat`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from unstuck.for_clients import load_config

from ..journal.entry import JournalEntry
from ..journal.outcomes import digest_of_pattern
from ..printable import printable

_TIMES_TO_SUGGEST = 2


def suggest_may_repeat(entries: list[JournalEntry]) -> Iterator[str]:
    allowances: dict[tuple[str | None, str], list[JournalEntry]] = defaultdict(list)
    for entry in entries:
        if entry.pattern_digest:
            allowances[entry.folder, entry.pattern_digest].append(entry)
    for (folder, digest), same in allowances.items():
        if len(same) < _TIMES_TO_SUGGEST:
            continue
        saved = load_config(Path(folder) if folder else None).values.get("may_repeat", ())
        if digest in map(digest_of_pattern, saved):
            continue
        yield printable(f"You allowed the same call {len(same)} times{f' in {folder}' if folder else ''}.")
        if pattern := next(filter(None, map(_pattern_of, same)), None):
            yield "To allow it for good, put this line in the project's unstuck.toml:"
            yield f"  may_repeat = [{', '.join(map(_quoted, [*saved, pattern]))}]"
        else:
            yield "Next time, `unstuck allow --save` adds it to the project's may_repeat."
        yield ""


def _pattern_of(entry: JournalEntry) -> str | None:
    return entry.pattern


def _quoted(pattern: str) -> str:
    """As TOML, and safe for a terminal."""
    quoted = json.dumps(pattern, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
