"""Saved output of a host's headless mode. Each subagent is a run of its own."""

from collections import defaultdict
from collections.abc import Iterator

from unstuck_protocol import SessionClose

from .. import streams
from ..fields import Record, Tokens
from .run import Run
from .steps import Steps


def recognises(record: Record) -> bool:
    return streams.recognise([record]) is not None


def read(records: list[Record]) -> Iterator[Run]:
    translator = streams.recognise(records)
    if translator is None:
        return
    sessions: dict[str, Steps] = defaultdict(Steps)
    counted = Tokens()
    for record in [*records, None]:
        for report in translator.finish() if record is None else translator.feed(record):
            if not isinstance(report, SessionClose):
                steps = sessions[report.session]
                steps.add(report)
                if steps and translator.tokens != counted:
                    steps[-1].tokens = translator.tokens.since(counted).plus(steps[-1].tokens)
                    counted = translator.tokens
    for session, steps in sessions.items():
        names = [translator.conversation, session != translator.main and session]
        yield Run(steps, "/".join(name for name in names if name) or None)
