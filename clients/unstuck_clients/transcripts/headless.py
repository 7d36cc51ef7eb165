"""Saved output of a host's headless mode. Each subagent is a run of its own."""

from collections.abc import Iterator

from unstuck_protocol import Report, SessionClose, StreamEnd

from .. import streams
from ..streams.translator import Record
from .reported import steps_of
from .run import Run, Step, Tokens


def recognises(record: Record) -> bool:
    return streams.recognise([record]) is not None


def read(records: list[Record]) -> Iterator[Run]:
    translator = streams.recognise(records)
    if translator is None:
        return
    sessions: dict[str, list[Report]] = {}
    costs: dict[int, Tokens] = {}
    counted = Tokens(0, 0)
    for record in [*records, None]:
        for report in translator.feed(record) if record is not None else translator.finish():
            if not isinstance(report, SessionClose):
                sessions.setdefault(report.session, []).append(report)
            # Some hosts give one total at the end of a run, which says nothing of any one response.
            if isinstance(report, StreamEnd) and translator.format in ("claude-code", "pi"):
                total = Tokens(translator.input_tokens, translator.output_tokens)
                costs[id(report)] = Tokens(total.read - counted.read, total.written - counted.written)
                counted = total
    for session, reports in sessions.items():
        steps = [_priced(step, costs) for step in steps_of(reports)]
        names = [translator.conversation, session != translator.main and session]
        yield Run(steps, "/".join(name for name in names if name) or None)


def _priced(step: Step, costs: dict[int, Tokens]) -> Step:
    step.tokens = next((costs[id(report)] for report in step.reports if id(report) in costs), None)
    return step
