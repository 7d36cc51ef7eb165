"""What `unstuck log` prints."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from unstuck.for_clients import spoken

from ..journal.entry import EntryOutcome, EntryType, JournalEntry
from ..printable import printable
from ..routes.scan.phrases import counted
from .steps import describe_steps
from .suggestions import suggest_may_repeat
from .transcript import Transcripts

_TYPES: dict[EntryType, str] = {
    "corrected": "correction",
    "stopped": "stop",
    "deliberate": "answer",
    "allowed": "allowance",
    "retry": "retry",
    "gave-up": "give-up",
}
_OUTCOMES: dict[EntryOutcome, str] = {
    "recovered": "recovered",
    "looped-again": "looped again",
    "failed-again": "failed again",
    "deliberate": "answered as deliberate",
    "allowed": "allowed by you",
    "unknown": "not known",
}


def print_json(entries: list[JournalEntry]) -> None:
    transcripts = Transcripts()
    for entry in entries:
        fields = msgspec.structs.asdict(entry)
        del fields["pattern_digest"]
        fields["transcript"] = transcripts.file_of(entry)
        fields["time"] = datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="milliseconds")
        print(json.dumps(fields))


def print_list(entries: list[JournalEntry]) -> None:
    width = len(str(max(entry.id or 0 for entry in entries)))
    for entry in entries:
        print(*_lines(entry, width), sep="\n")
    print("", *suggest_may_repeat(entries), *_totals(entries), sep="\n")


def print_entry(entry: JournalEntry, journal: list[JournalEntry]) -> None:
    print(*_lines(entry, len(str(entry.id))), "", *describe_steps(entry, journal), sep="\n")


def _lines(entry: JournalEntry, width: int) -> list[str]:
    when = datetime.fromtimestamp(entry.time).strftime("%Y-%m-%d %H:%M")
    outcome = f": {_OUTCOMES[entry.outcome]}" if entry.outcome else ""
    place = (entry.host, entry.session, entry.folder and _from_home(entry.folder))
    details = (_what_happened(entry), entry.label, "  ".join(filter(None, place)))
    return [
        printable(f"{entry.id!s:>{width}}  {when}  {_TYPES[entry.type]} ({entry.kind}){outcome}"),
        *(f"{'':{width}}  {printable(line)}" for line in details if line),
    ]


def _what_happened(entry: JournalEntry) -> str | None:
    match entry.type:
        case "retry":
            return f"Retry {entry.count}, after a wait of {spoken(entry.delay_s or 0)}."
        case "deliberate":
            return "The agent said that it repeats on purpose."
        case "allowed":
            return "You allowed this repeating."
    return entry.reason


def _from_home(folder: str) -> str:
    path = Path(folder)
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else folder


def _totals(entries: list[JournalEntry]) -> Iterator[str]:
    types = Counter(entry.type for entry in entries)
    outcomes = Counter((entry.type, entry.outcome) for entry in entries)
    corrections = counted(types["corrected"], "correction")
    if types["corrected"]:
        recovered = outcomes["corrected", "recovered"]
        corrections += f": {recovered:,} recovered ({recovered / types['corrected']:.0%})"
        for outcome, words in _OUTCOMES.items():
            if outcome != "recovered" and outcomes["corrected", outcome]:
                corrections += f", {outcomes['corrected', outcome]:,} {words}"
    yield f"{corrections}."
    lifted = outcomes["stopped", "allowed"]
    yield counted(types["stopped"], "stop") + (f", {lifted:,} of them allowed by you." if lifted else ".")
    retries = f"{types['retry']:,} {'retry' if types['retry'] == 1 else 'retries'}"
    saved = f": {outcomes['retry', 'recovered']:,} saved a run" if types["retry"] else ""
    yield f"{retries}{saved}. {counted(types['gave-up'], 'give-up')}."
