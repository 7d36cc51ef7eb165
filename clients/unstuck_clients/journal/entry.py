"""One line of the journal."""

from typing import Literal

from msgspec import Struct

EntryType = Literal["corrected", "stopped", "deliberate", "allowed", "retry", "gave-up"]
EntryOutcome = Literal["recovered", "looped-again", "failed-again", "deliberate", "allowed", "unknown"]


class Whereabouts(Struct):
    """`session` is the host's own name for it, and `transcript` the file that the host keeps it in."""

    host: str | None = None
    session: str | None = None
    folder: str | None = None
    transcript: str | None = None


class JournalEntry(Struct, kw_only=True, eq=False):
    """`kind` is the rule, or the class of an error. Only `label` and `pattern` hold a call's own text."""

    id: int | None = None
    time: float
    host: str | None = None
    session: str | None = None
    folder: str | None = None
    transcript: str | None = None
    type: EntryType
    kind: str
    outcome: EntryOutcome | None = None
    reason: str | None = None
    # The corrections in this task so far, or the failures in a row.
    count: int = 0
    # How many steps the repeating had gone on for.
    steps: int | None = None
    delay_s: float | None = None
    label: str | None = None
    pattern: str | None = None
    # Tells that the same call was allowed again, without telling which.
    pattern_digest: str | None = None
