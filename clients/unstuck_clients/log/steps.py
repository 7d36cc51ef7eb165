"""The steps around an entry. The journal holds no text, so they are read from the host's transcript."""

from collections.abc import Iterator

from unstuck.for_clients import MARKER
from unstuck_protocol import Prompt, ToolResult

from ..formats.transcripts.run import Run, Step, Unreadable
from ..journal.entry import JournalEntry
from ..printable import printable
from ..routes.scan.excerpts import arguments_of, calls_of, one_line, words_of
from ..routes.scan.replay import replay
from .transcript import Transcripts

_LEAD, _MOST_BEFORE, _AFTER = 4, 28, 8
_TEXT_CHARS = 300
_CUTS = ("corrected", "stopped")


def describe_steps(entry: JournalEntry, journal: list[JournalEntry]) -> Iterator[str]:
    try:
        file, run = Transcripts().run_of(entry)
    except Unreadable as cause:
        yield printable(f"Its steps cannot be shown: {cause}.")
        return
    yield printable(f"From {file}:")
    at = step_of(entry, run, journal)
    if at is None:
        yield "The transcript does not show where this happened. These are its last steps."
    last = len(run.steps) - 1 if at is None else at
    # Hooks count only results, so the transcript may have a response for each of the entry's steps.
    before = min(2 * (entry.steps or 0) + _LEAD, _MOST_BEFORE)
    for index in range(max(last - before + 1, 0), min(last + 1 + _AFTER, len(run.steps))):
        for position, (what, text) in enumerate(_parts(run.steps[index])):
            yield f"{'' if position else index:>6}  {what:<10} {one_line(text, _TEXT_CHARS)}".rstrip()
        if index == at:
            yield f"{'':6}  >>> entry {entry.id} <<<"


def step_of(entry: JournalEntry, run: Run, journal: list[JournalEntry]) -> int | None:
    """The last step before the entry: by the clock, or else by finding the same loop again."""
    timed = [(index, step.time) for index, step in enumerate(run.steps) if step.time]
    if timed:
        at = max((index for index, time in timed if time <= entry.time), default=None)
        return _past_late_records(run.steps, at) if at is not None and entry.type in _CUTS else at
    if entry.type not in _CUTS:
        return None
    found = [it.step for it in replay(run).findings if it.cuts_in]
    position = sum(
        other.type in _CUTS and other.time <= entry.time
        for other in journal
        if (other.host, other.session) == (entry.host, entry.session)
    )
    return found[position - 1] if 0 < position <= len(found) else None


def _past_late_records(steps: list[Step], at: int) -> int:
    """A host reports a result, or a response that is then cut, before it saves it."""
    while at + 1 < len(steps) and calls_of(steps[at + 1]):
        at += 1
    is_ours = [
        any(isinstance(report, Prompt) and report.text.startswith(MARKER) for report in step.reports)
        for step in steps[at + 1 : at + 3]
    ]
    return at + (is_ours == [False, True])


def _parts(step: Step) -> Iterator[tuple[str, str]]:
    # A call is shown once, with its result.
    words = [(what, text) for what, text in words_of(step) if what != "tool arguments"]
    yield from (it for it in words if it[0] != "error")
    for call in calls_of(step):
        yield "call", f"{call.name} {arguments_of(call)}"
        yield _name_of_result(call), call.result or "(no output)"
    # It ended the run, so it came after the results.
    yield from (it for it in words if it[0] == "error")


def _name_of_result(call: ToolResult) -> str:
    return "failed" if call.error else "result"
