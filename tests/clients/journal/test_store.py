"""The journal as stored data."""

import os
import signal
import sqlite3
import stat
import subprocess
import sys
from collections import Counter
from contextlib import closing

import pytest

from tests.clients.journal.agent import Agent, restore_version_1, story
from tests.support import types
from unstuck_clients.journal import store
from unstuck_clients.journal.entry import JournalEntry
from unstuck_clients.journal.store import JournalError, journal_file, read_entries, write_entries

PRELUDE = """
import os, signal, sys
from unstuck_clients.journal import store
from unstuck_clients.journal.entry import JournalEntry
def entry(**fields): return JournalEntry(time=1.0, type="stopped", kind="period", **fields)
"""


def entry(**fields):
    return JournalEntry(**{"time": 1.0, "type": "stopped", "kind": "period"} | fields)


def sql(statement):
    with closing(sqlite3.connect(journal_file())) as journal:
        return journal.execute(statement).fetchall()


def test_version_1_opens_whole_and_takes_new_entries():
    restore_version_1()
    columns = [name for _, name, *_ in sql("PRAGMA table_info(entries)")]
    stored = sql("SELECT * FROM entries ORDER BY id DESC")

    def opened():
        return [tuple(getattr(entry, name) for name in columns) for entry in read_entries()]

    assert (len(stored), opened()) == (10, stored)
    Agent().loop()
    newest, *_, first = read_entries()
    assert (newest.id, opened()[1:]) == (11, stored)
    assert (first.time, first.host, first.session, first.folder) == (1772355600, "pi", "a1", "/shop")
    assert (first.outcome, first.steps, first.label) == ("looped-again", 8, "bash make check")


def test_a_new_journal_has_the_layout_of_an_upgraded_one():
    restore_version_1()
    layouts = []
    for _ in range(2):
        write_entries([entry()])
        layouts.append((sql("PRAGMA user_version"), sql("PRAGMA table_info(entries)")))
        journal_file().unlink()
    assert layouts[0] == layouts[1]


def test_a_journal_of_a_newer_version_is_left_as_it_is():
    restore_version_1()
    sql("PRAGMA user_version = 99")
    before = journal_file().read_bytes()
    for use in (read_entries, lambda: write_entries([entry()])):
        with pytest.raises(JournalError, match="a newer unstuck wrote it"):
            use()
    assert journal_file().read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")
def test_it_is_the_users_alone():
    write_entries([entry()])
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (journal_file().parent, journal_file())]
    assert modes == [0o700, 0o600]


def test_the_oldest_entries_go_and_the_file_stops_growing(monkeypatch):
    monkeypatch.setattr(store, "MAX_ENTRIES", 50)
    sizes = []
    for batch in range(8):
        write_entries([entry(count=batch, folder="\ud800" + "x" * 50_000) for _ in range(25)])
        sizes.append(journal_file().stat().st_size)
    assert Counter(it.count for it in read_entries()) == {6: 25, 7: 25}
    assert max(sizes) <= 1.1 * sizes[2] < 200_000


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_twenty_writers_that_start_together_lose_nothing():
    # A busy machine must not fail the test; what a writer does once its patience ends is tested below.
    code = """
store._WRITER_PATIENCE_S = 60
gate, key = os.pipe()
for writer in range(20):
    if not os.fork():
        os.close(key), os.read(gate, 1)
        for count in range(5):
            store.write_entries([entry(session=str(writer), count=count)])
        os._exit(0)
os.close(key)
sys.exit(any([os.wait()[1] for _ in range(20)]))
"""
    subprocess.run([sys.executable, "-c", PRELUDE + code], check=True)
    written = sorted((int(it.session), it.count) for it in read_entries())
    assert written == [(writer, count) for writer in range(20) for count in range(5)]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_in_the_middle_of_a_write_loses_only_that_write():
    write_entries([entry(session="before")])
    size = journal_file().stat().st_size
    # More than SQLite's cache holds, so that half of it is in the file.
    code = """
def killer():
    yield from (entry(reason="x" * 1000) for _ in range(5000))
    os.kill(os.getpid(), signal.SIGKILL)
store.write_entries(killer())
"""
    assert subprocess.run([sys.executable, "-c", PRELUDE + code]).returncode == -signal.SIGKILL
    assert journal_file().stat().st_size > size
    assert [it.session for it in read_entries()] == ["before"]
    write_entries([entry(session="after")])
    assert [it.session for it in read_entries()] == ["after", "before"]


@pytest.mark.parametrize("trouble", ["a file for its folder", "not a database"])
def test_a_journal_that_cannot_be_written_costs_one_notice_and_no_verdict(home, trouble):
    broken = home / "state" if trouble == "a file for its folder" else journal_file()
    broken.parent.mkdir(parents=True, exist_ok=True)
    broken.write_text("Something else, and long enough for SQLite to read a header.\n" * 10)
    events = Agent().loop().loop().events
    assert types(events) == ["detected", "corrected", "notice", "detected", "stopped"]
    assert str(journal_file()) in events[2].message


def test_what_a_lock_kept_out_is_written_when_the_run_ends(monkeypatch):
    monkeypatch.setattr(store, "_WRITER_PATIENCE_S", 0.01)
    write_entries([])
    with closing(sqlite3.connect(journal_file())) as other:
        other.execute("BEGIN EXCLUSIVE")
        agent = Agent().loop().loop()
    assert types(agent.events).count("notice") == 1 and story() == []
    agent.end(interrupted=True)
    assert story() == [("corrected", "looped-again"), ("stopped", None)]
