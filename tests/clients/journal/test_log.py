"""`unstuck log`."""

import itertools
import json
import os
import subprocess
import time
import tomllib
from datetime import datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.browser.invented import Session
from tests.clients.journal.agent import Agent, restore_version_1
from tests.clients.transcripts import samples
from tests.support import UNSTUCK
from unstuck_clients.commands.log import log as command
from unstuck_clients.journal.entry import JournalEntry, Whereabouts
from unstuck_clients.journal.store import journal_file, write_entries


def log(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def ids(*arguments):
    return [json.loads(line)["id"] for line in log("--json", *arguments).stdout.splitlines()]


def record(**fields):
    write_entries([JournalEntry(**{"time": time.time(), "type": "corrected", "kind": "call_cycle"} | fields)])


def test_the_list_is_newest_first_and_ends_with_the_totals():
    restore_version_1()
    lines = log().stdout.splitlines()
    assert [line.split()[0] for line in lines if " 2026-03-0" in line] == [str(n) for n in range(10, 0, -1)]
    assert lines[-8].endswith("correction (call_cycle): looped again")
    assert [line.strip() for line in lines[-7:]] == [
        "The same bash call ran 4 times.",
        "bash make check",
        "pi  a1  /shop",
        "",
        "4 corrections: 1 recovered (25%), 1 looped again, 1 answered as deliberate, 1 not known.",
        "1 stop, 1 of them allowed by you.",
        "2 retries: 1 saved a run. 1 give-up.",
    ]


def test_json_has_one_object_a_line():
    restore_version_1()
    wanted = {"time": "2026-03-02T09:00:00.000+00:00", "host": "codex", "session": "b2", "folder": "/blog"}
    wanted |= {"type": "corrected", "kind": "period", "outcome": "recovered"}
    assert json.loads(log("--json", "4").stdout).items() >= wanted.items()
    assert ids() == list(range(10, 0, -1))


@pytest.mark.parametrize(
    ("since", "wanted"),
    [
        ("30m", [3]),
        ("2H", [3, 2]),
        ("3d", [3, 2]),
        ("1w", [3, 2, 1]),
        ("yesterday", [3, 2]),
        ("2999-01-01", []),
    ],
)
def test_since(since, wanted):
    for hours in (100, 1, 0):
        record(time=time.time() - 3600 * hours)
    assert ids("--since", since) == wanted


def test_filters_combine_and_the_totals_follow_them():
    restore_version_1()
    assert ids("--host", "Codex", "--since", "2026-03-03T09:00:30Z") == [9, 8]
    assert "\n1 correction: 0 recovered (0%), 1 looped again.\n" in log("--host", "pi").stdout


def test_here_is_this_folder_and_what_lies_above_it_in_the_repository(home, monkeypatch):
    for folder in ("shop/.git", "shop/api/deep", "shop/web", "shop/api2"):
        (home / folder).mkdir(parents=True)
    (home / "link").symlink_to("shop")
    for folder in ("shop", "link/api", "shop/api/deep", "shop/web", "shop/api2", "."):
        record(folder=str(home / folder))
    record()
    monkeypatch.chdir("shop/api")
    assert ids("--here") == [3, 2, 1]


def test_an_empty_list_names_its_likely_cause():
    assert "has not had to step in" in log().stdout and log("--json").stdout == ""
    Path("unstuck.toml").write_text("journal = false")
    assert "journal = false" in log().stdout
    assert not journal_file().parent.exists()
    record(host="claude-code")
    assert log("--host", "claude").stdout == "No entry matches. The journal has 1, from claude-code.\n"


def test_what_cannot_be_answered_is_refused_with_its_cause():
    restore_version_1()
    for arguments, cause in [(["--since", "7"], "7d"), (["11"], "no entry 11")]:
        assert (log(*arguments).exit_code, cause in log(*arguments).stderr) == (2, True)
    journal_file().write_text("Something else.\n" * 100)
    assert (log().exit_code, f"{journal_file()}: file is not a database" in log().stderr) == (2, True)


def test_text_cannot_steer_the_terminal():
    hostile = "\x1b]0;title\x07\r\n\u202e"
    Path("t.json").write_text(samples.openai(4).replace("Stop.", json.dumps(hostile)[1:-1]))
    record(host=hostile, session=hostile, folder=hostile, reason=hostile, label=hostile, transcript="t.json")
    assert (log().stdout + log("1").stdout).replace("\n", "").isprintable()


def test_one_entry_shows_the_steps_around_it_from_the_transcript():
    Path("t.json").write_text(samples.openai(9).replace(samples.THOUGHT, ""))
    for kind in ("corrected", "stopped"):
        record(type=kind, transcript="t.json", steps=8)
    for id, calls_before in [(1, 4), (2, 8)]:
        before, after = log(str(id)).stdout.split(f">>> entry {id} <<<")
        assert before.count("No rule to make") == calls_before
        assert samples.COMMAND in before and "No rule to make" in after


def test_an_error_follows_the_results_and_our_message_is_named():
    session = samples.Pi()
    session.user(samples.TASK)
    session.tries(1)
    session.respond([], "error", errorMessage="Overloaded")
    session.user("[unstuck] Carry on.")
    session.say("Done.")
    Path("t.jsonl").write_text(str(session))
    record(type="retry", kind="transient", transcript="t.jsonl", steps=4)
    said = [line[8:].split()[0] for line in log("1").stdout.split("last steps.\n")[1].splitlines()]
    assert said == ["prompt", "thinking", "call", "result", "error", "unstuck", "reply"]


@pytest.mark.parametrize("recorded", [True, False])
def test_the_entry_is_placed_by_the_clock_in_a_file_that_is_found_by_its_id(home, recorded):
    session = Session("3f9c2a71-aaaa", "Fix it").explore(9).call("ls", {}, "No file", times=4).explore(1)
    folder = home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    saved = folder / f"{session.name}.jsonl"
    saved.write_text(session.as_saved_by("claude-code", "2026-03-03T23:00"))
    other = Session("3f9c2a71-0000", "Another task").explore(1)
    (folder / f"{other.name}.jsonl").write_text(other.as_saved_by("claude-code", "2026-03-03T22:00"))
    # A step every 9 s. The last result has been reported, and is not yet saved.
    when = datetime.fromisoformat("2026-03-03T23:00Z").timestamp() + 9 * 25.5
    record(time=when, session=session.name, steps=4, transcript=str(saved) if recorded else None)
    before, after = log("1").stdout.split(">>> entry 1 <<<")
    assert (before.count("No file"), "wallet.py" in before, "coupon.py" in before) == (4, True, False)
    assert "cart.py" in after
    assert json.loads(log("--json").stdout)["transcript"] == str(saved)


def test_a_subagent_is_found_in_its_parents_file(home):
    inner = [event for n in range(4) for event in samples.copilot_turn(n, parentToolCallId="look")]
    saved = home / ".copilot/session-state/3f9c2a71-aaaa/events.jsonl"
    saved.parent.mkdir(parents=True)
    saved.write_text(
        samples.lines([samples.copilot_event("session.start", sessionId="3f9c2a71-aaaa"), *inner])
    )
    record(session="3f9c2a71-aaaa/look", steps=4)
    assert log("1").stdout.split(">>> entry 1 <<<")[0].count("No rule to make") == 4


def test_a_subagent_with_no_name_is_found_by_the_clock(home):
    chats = home / ".gemini/tmp/shop/chats"
    (chats / "3f9c2a71-aaaa").mkdir(parents=True)
    for name, began in [("session-3f9c2a71", 1), *((f"3f9c2a71-aaaa/{n}", n) for n in (2, 3, 5))]:
        chat = [it | {"timestamp": f"2026-03-03T0{began}:00:00Z"} for it in samples.gemini_messages(4)]
        (chats / f"{name}.jsonl").write_text(samples.lines(chat))
    when = datetime.fromisoformat("2026-03-03T04:00Z").timestamp()
    record(time=when, session="3f9c2a71-aaaa/subagent-2", transcript=str(chats / "session-3f9c2a71.jsonl"))
    assert f"From {chats / '3f9c2a71-aaaa/3.jsonl'}:" in log("1").stdout


def test_an_entry_is_still_shown_when_its_transcript_is_gone():
    restore_version_1()
    shown = log("1")
    assert shown.exit_code == 0 and "looped again" in shown.stdout
    assert "/saved/a1.jsonl: No such file or directory" in shown.stdout


def allow(commands, **settings):
    agent = Agent(labels=True, **settings)
    agent.session.whereabouts = Whereabouts("mine", "s", str(Path.cwd()), "t.json")
    for typed in itertools.cycle(commands):
        if agent.call(typed, f"No luck with {typed}").events:
            break
    agent.allow()


@pytest.mark.parametrize("commands", [["make check"], ["./deploy.sh status", "cat état.log"]])
@pytest.mark.parametrize("source", ["labels", "transcript"])
def test_a_call_that_keeps_being_allowed_gets_a_line_that_works(commands, source):
    Path("unstuck.toml").write_text('may_repeat = ["sleep"]')
    if source == "transcript":
        turns = [samples.openai_turn(f"c{n}", it) for n, it in enumerate(["ls", *commands * 4, "pwd"])]
        Path("t.json").write_text(json.dumps([message for turn in turns for message in turn]))
    allow(commands, journal_labels=source == "labels")
    assert "may_repeat" not in log().stdout
    allow(commands, journal_labels=source == "labels")
    (line,) = [line for line in log().stdout.splitlines() if "may_repeat = " in line]
    settings = tomllib.loads(line)
    assert settings["may_repeat"][0] == "sleep"
    agent = Agent(**settings)
    assert not any(agent.call(typed).events for typed in commands * 12)
    Path("unstuck.toml").write_text(line, encoding="utf-8")
    assert "may_repeat" not in log().stdout


def test_with_no_transcript_the_suggestion_is_to_save_it_next_time():
    allow(["make check"])
    allow(["make lint"])
    assert "same call" not in log().stdout
    allow(["make check"])
    assert "the same call 2 times" in log().stdout and "unstuck allow --save" in log().stdout


def test_a_closed_pipe_is_no_fault():
    record()
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        done = subprocess.run([UNSTUCK, "log"], stdout=closed, stderr=subprocess.PIPE)
    assert done.stderr == b""
