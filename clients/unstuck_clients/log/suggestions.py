"""A call that the person keeps allowing belongs in `may_repeat`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from unstuck.for_clients import label_call, load_config

from ..formats.transcripts.run import Unreadable
from ..journal.entry import JournalEntry
from ..journal.outcomes import digest_of_pattern
from ..printable import printable
from ..routes.event_text import may_repeat_line
from ..routes.scan.excerpts import calls_of
from .transcript import Transcripts

_TIMES_TO_SUGGEST = 2
_LONGEST_CYCLE = 16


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
            yield f"  {may_repeat_line([*saved, pattern])}"
        else:
            yield "Next time, `unstuck allow --save` adds it to the project's may_repeat."
        yield ""


def _pattern_of(entry: JournalEntry) -> str | None:
    """Without labels the journal has only a digest, so the transcript is searched for calls that match it."""
    if entry.pattern:
        return entry.pattern
    try:
        _, run = Transcripts().run_of(entry)
    except Unreadable:
        return None
    patterns = [label_call(call.name, call.args).pattern for step in run.steps for call in calls_of(step)]
    cycles = (
        patterns[at : at + size] for at in range(len(patterns)) for size in range(1, _LONGEST_CYCLE + 1)
    )
    joined = ("|".join(dict.fromkeys(cycle)) for cycle in cycles)
    return next((it for it in joined if digest_of_pattern(it) == entry.pattern_digest), None)
