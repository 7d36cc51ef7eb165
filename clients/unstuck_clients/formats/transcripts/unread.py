"""Notices tool calls that a reader did not find, so that their file never passes as free of loops."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from unstuck_protocol import StreamDelta, ToolResult

from ..fields import Record, as_record, as_records, as_text
from .run import Run

# How formats name a call or a result: as a field, or as the type or role of a record.
_DEED = r"(?:tool|function)[-_. ]?(?:call|use|result|invocation|request|response|execution|output)"
_FIELD = re.compile(rf"{_DEED}s?|tool_?name", re.IGNORECASE)
_KIND = re.compile(rf"(?:\w+[._])?{_DEED}.*|tool(?:-\w+|Message)?", re.IGNORECASE)
# A line of text that opens a call or a result: a tag, a heading, a terminal's bullet or quoted JSON.
_LINE = re.compile(
    rf"""^[ \t]{{0,8}}(?:<(?:{_DEED}s?\b|function=|invoke\ name=)
      |(?:\#{{1,4}}\ |\*\*|\[){{1,2}}(?:{_DEED}\b|tool(?:\*\*)?[:\]])
      |[\u23fa\u25cf]\ \w+\(|\[\w+\ for\ '[^\n]{{0,300}}'\]\ Result:)
      |(?<!\\)"(?:{_DEED}s?":\ ?[\[{{]|type":\ ?"{_DEED}")""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Fewer may be one call that was cut off, or talk about calls.
_SIGNS = 3
_DEFINITIONS = ("tools", "functions", "tool_choice")
# In a response, whatever has a name and arguments is a call. Elsewhere it may be a setting.
_NAMES, _ARGUMENTS = ("name", "tool", "action"), ("input", "args", "arguments")


def account_for_unmatched(run: Run, unmatched: int) -> Run:
    """`unmatched` results were left out, since their calls were not found."""
    if unmatched:
        run.notes.append(f"results of no known call were left out: {unmatched:,}")
    if unmatched > max(_count_results(run), 1):
        run.unread = "most of its tool results belong to no call that scan found"
    return run


def _count_results(run: Run) -> int:
    return sum(isinstance(report, ToolResult) for step in run.steps for report in step.reports)


def why_unread(runs: Sequence[Run], source: object, *, in_text: bool) -> str | None:
    """`source` is the JSON or the text that gave the runs. With `in_text`, calls may be written as text."""
    if any(map(_count_results, runs)):
        return None
    steps = (step.reports for run in runs for step in run.steps)
    calling = sum(
        any(isinstance(it, StreamDelta) and it.channel == "tool_args" for it in step) for step in steps
    )
    if calling:
        return "its tool calls have no results that scan can read" if calling >= _SIGNS else None
    if len(signs := list(islice(signs_of_calls(source, in_text=in_text), _SIGNS))) == _SIGNS:
        return f"it holds tool calls in a form that scan cannot read ({signs[0][:40].strip()!r})"
    return None


def signs_of_calls(source: object, *, in_text: bool = False) -> Iterator[str]:
    pending = [source]
    while pending:
        match pending.pop():
            case str(text) if in_text:
                yield from (found[0] for found in _LINE.finditer(text))
            case list(items):
                pending += reversed(items)
            case dict(record):
                kinds = (kind for key in ("type", "role") if isinstance(kind := record.get(key), str))
                yield from islice(filter(_KIND.fullmatch, kinds), 1)
                if record.get("role") == "assistant":
                    yield from _named_calls(record)
                for key, value in record.items():
                    if value and _FIELD.fullmatch(key):
                        yield from [key] * (len(value) if isinstance(value, list) else 1)
                    elif key not in _DEFINITIONS and record.get("role") != "system":
                        pending.append(value)


def _named_calls(response: Record) -> Iterator[str]:
    """Those that no field or type gives away."""
    fields = (value for key, value in response.items() if not _FIELD.fullmatch(key))
    for it in [response, *(it for value in fields for it in as_records(value) or [as_record(value)])]:
        if any(map(it.get, _ARGUMENTS)) and not _KIND.fullmatch(as_text(it.get("type"))):
            yield from islice(filter(None, (as_text(it.get(key)) for key in _NAMES)), 1)
