"""Plays an agent to a session that keeps the journal."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support import fresh_prose
from unstuck.for_clients import Config
from unstuck_clients.journal import RecordedSession
from unstuck_clients.journal.store import journal_file, read_entries
from unstuck_protocol import Capabilities, Prompt, RunEnd, SessionControl, ToolResult, TurnEnd

FAILURE = "make: *** No rule to make target 'check'.  Stop."


class Agent:
    def __init__(self, **settings):
        self.session = RecordedSession("s", Config(settings), Capabilities(retry=True))
        self.events = []
        self._news = 0
        self.prompt("Fix the build")

    def send(self, *messages):
        for message in messages:
            self.events += self.session.handle(message, 0.0)
        return self

    def prompt(self, text):
        return self.send(Prompt("s", text, "user"))

    def call(self, command="make check", result=FAILURE):
        return self.send(ToolResult("s", "bash", {"command": command}, result), TurnEnd("s"))

    def loop(self):
        """Until unstuck cuts in."""
        before = len(self.events)
        for _ in range(100):
            if len(self.call().events) > before:
                return self
        raise AssertionError("the loop was never found")

    def work(self, calls):
        for _ in range(calls):
            self._news += 1
            self.call(f"cat {fresh_prose(3, self._news)}", fresh_prose(40, -self._news - 1000))
        return self

    def allow(self):
        return self.send(SessionControl("s", "allow"))

    def end(self, outcome=None, **fields):
        return self.send(RunEnd("s", outcome, **fields))


def story():
    """The journal, oldest first."""
    return [(entry.type, entry.outcome) for entry in reversed(read_entries())]


def restore_version_1():
    journal_file().parent.mkdir(parents=True)
    with closing(sqlite3.connect(journal_file())) as journal:
        journal.executescript(Path(__file__).with_name("version-1.sql").read_text())
