"""Plays healthy runs that look like loops, with an agent that answers each correction that lets it."""

import json
from typing import NamedTuple

from unstuck.for_clients import Session
from unstuck_clients.formats.transcripts.run import SESSION
from unstuck_clients.formats.transcripts.steps import read_messages
from unstuck_protocol import Corrected, Deliberate, Prompt, RunEnd, Stopped, StreamDelta, StreamEnd

ANSWER = StreamDelta(SESSION, "text", "unstuck: deliberate, the task needs this.\n")


class Played(NamedTuple):
    corrections: int
    answers: int
    stopped: bool


def play_cases(folder):
    paths = sorted(folder.glob("deliberate-*.json"))
    return {path.stem: play(json.loads(path.read_bytes())["messages"]) for path in paths}


def play(messages, *, answers=True):
    """The answer opens the next response. A response that was cut is written again."""
    reports = [report for step in read_messages(messages).steps for report in step.reports]
    session, events = Session(SESSION), []
    at = response_at = 0
    responding = offered = False
    while at < len(reports) and session.view.state == "watching":
        report, at = reports[at], at + 1
        if isinstance(report, StreamDelta) and not responding:
            response_at = at - 1
            if offered and answers:
                events += session.handle(ANSWER, 0)
            offered = False
        responding = isinstance(report, StreamDelta)
        caused = session.handle(report, 0)
        events += caused
        if corrected := next((it for it in caused if isinstance(it, Corrected)), None):
            offered = "unstuck: deliberate" in corrected.message
            if corrected.abort:
                session.handle(StreamEnd(SESSION), 0)
                session.handle(RunEnd(SESSION, interrupted=True), 0)
                session.handle(Prompt(SESSION, corrected.message, "host"), 0)
                at, responding = response_at, False
    corrections, answered, stops = (
        sum(isinstance(event, kind) for event in events) for kind in (Corrected, Deliberate, Stopped)
    )
    return Played(corrections, answered, bool(stops))
