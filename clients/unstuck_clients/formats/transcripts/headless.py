"""Saved output of a host's headless mode. Each subagent is a run of its own."""

from collections.abc import Iterator

from unstuck_protocol import Report, SessionClose

from .. import streams
from ..fields import Record, Tokens
from .run import Run, Step
from .steps import steps_of


def recognises(record: Record) -> bool:
    return streams.recognise([record]) is not None


def read(records: list[Record]) -> Iterator[Run]:
    translator = streams.recognise(records)
    if translator is None:
        return
    sessions: dict[str, list[Report]] = {}
    # What had been spent since the report before, by each report's identity.
    costs: dict[int, Tokens] = {}
    counted = Tokens(0, 0)
    for record in [*records, None]:
        for report in translator.finish() if record is None else translator.feed(record):
            if isinstance(report, SessionClose):
                continue
            sessions.setdefault(report.session, []).append(report)
            if translator.counts_each_response and translator.tokens != counted:
                costs[id(report)], counted = translator.tokens.since(counted), translator.tokens
    for session, reports in sessions.items():
        steps = [_priced(step, costs) for step in steps_of(reports)]
        names = [translator.conversation, session != translator.main and session]
        yield Run(steps, "/".join(name for name in names if name) or None)


def _priced(step: Step, costs: dict[int, Tokens]) -> Step:
    if spent := [costs[id(report)] for report in step.reports if id(report) in costs]:
        step.tokens = Tokens(sum(cost.read for cost in spent), sum(cost.written for cost in spent))
    return step
