"""Saved output of a host's headless mode. Each subagent is a run of its own."""

from collections import defaultdict
from collections.abc import Iterator

from unstuck_protocol import Prompt, RunEnd, SessionClose, StreamDelta, ToolResult

from ... import hosts
from .. import streams
from ..fields import Record, Tokens
from .run import Run, Step
from .steps import Steps
from .unread import account_for_unmatched


def recognises(record: Record) -> bool:
    return streams.recognise([record]) is not None


def read(records: list[Record]) -> Iterator[Run]:
    translator = streams.recognise(records)
    if translator is None:
        return
    host = translator.format if translator.format in hosts.names("stream") else None
    sessions: dict[str, Steps] = defaultdict(Steps)
    counted, run_start = Tokens(), 0
    for record in [*records, None]:
        for report in translator.finish() if record is None else translator.feed(record):
            if isinstance(report, SessionClose):
                continue
            steps = sessions[report.session]
            steps.add(report)
            if not steps:
                continue
            step = steps[-1]
            step.time = step.time or translator.now
            if translator.tokens != counted:
                step.tokens, counted = translator.tokens.since(counted).plus(step.tokens), translator.tokens
            if report.session != translator.main or host is None:
                continue
            if isinstance(report, Prompt) and not report.text:
                step.restart = len(steps) > 1 and not translator.woken
                run_start = len(steps) - 1
            elif isinstance(report, RunEnd):
                _spread(translator.written_in_run, steps[run_start:])
                run_start = len(steps)
    for session, steps in sessions.items():
        names = [translator.conversation, session != translator.main and session]
        run = Run(steps, "/".join(name for name in names if name) or None, host=host)
        yield account_for_unmatched(run, translator.unmatched_results if session == translator.main else 0)


def _spread(written: int, steps: list[Step]) -> None:
    """Shares out the tokens that a run's steps do not account for, by how much each wrote."""
    missing = written - sum(step.tokens.written for step in steps if step.tokens)
    sizes = [_chars_written(step) for step in steps] if missing > 0 else []
    left = sum(sizes)
    for step, size in zip(steps, sizes, strict=False):
        if size:
            share = missing * size // left
            step.tokens = Tokens(written=share).plus(step.tokens)
            missing, left = missing - share, left - size


def _chars_written(step: Step) -> int:
    said = sum(
        len(it.text) for it in step.reports if isinstance(it, StreamDelta) and it.channel != "tool_args"
    )
    return said + sum(len(str(it.args)) for it in step.reports if isinstance(it, ToolResult))
