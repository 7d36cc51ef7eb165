"""`unstuck status`, `allow`, `off`, `on` and `reset`."""

import json

import pytest

from tests.clients.hooks.machine import daemon_pid


def states(machine, *flags):
    lines = machine.unstuck("status", "--json", *flags).stdout.splitlines()
    return {it["session"]: it["state"] for it in map(json.loads, lines)}


def test_with_no_daemon_they_say_so_and_start_none(machine):
    status, off = machine.unstuck("status"), machine.unstuck("off")
    assert (status.returncode, off.returncode) == (0, 1)
    assert "No session" in status.stdout and "No session" in off.stderr
    assert states(machine) == {} and daemon_pid(machine.runtime) is None


def test_with_no_name_they_mean_the_only_session_that_needs_them(machine):
    stuck = machine.agent("claude-code", "stuck").get_stopped()
    machine.agent("gemini", "healthy").prompt()
    listing = machine.unstuck("status").stdout
    assert "claude-code:stuck  stopped, 1 correction, 1 stop," in listing and "`make check`" in listing
    assert "gemini:healthy  watching" in listing and str(machine.cwd) in listing

    assert "claude-code:stuck" in machine.unstuck("reset").stdout
    assert stuck.prompt("continue") == {}
    assert stuck.loop().context
    assert "watching, 2 corrections, 1 stop," in machine.unstuck("status").stdout

    assert "is off" in machine.unstuck("off", "stuck").stdout
    assert machine.agent("claude-code", "stuck", agent_id="later").loop() == {}
    assert "claude-code:stuck" in machine.unstuck("on").stdout
    assert stuck.loop()


def test_allow_lifts_the_stop_and_may_be_saved(machine):
    agent = machine.agent("claude-code").get_stopped()
    assert "tell the agent to continue" in machine.unstuck("allow", "--save").stdout
    assert agent.prompt("continue") == {}
    assert "make check" in (machine.cwd / "unstuck.toml").read_text()
    assert machine.agent("claude-code").loop() == {}


@pytest.mark.parametrize(
    ("host", "variables"),
    [
        ("claude-code", {"CLAUDE_CODE_SESSION_ID": "mine"}),
        ("codex", {"CODEX_THREAD_ID": "mine"}),
        ("copilot", {"COPILOT_AGENT_SESSION_ID": "mine"}),
        ("gemini", {"GEMINI_CLI": "1"}),
        ("codex", {"UNSTUCK_SESSION": "codex:mine"}),
    ],
)
def test_inside_a_session_they_mean_that_one(machine, host, variables):
    machine.agent(host, "mine").prompt()
    machine.agent("claude-code", "other").prompt()
    machine.unstuck("off", env=machine.env | variables)
    assert states(machine) == {"mine": "off", "other": "watching"}


def test_when_it_is_unclear_they_ask_and_change_nothing(machine):
    machine.agent("gemini", "one").loop()
    machine.agent("gemini", "two").prompt()
    machine.agent("codex", "three").prompt()
    for command, variables in [
        ("off", {}),
        ("allow", {"GEMINI_CLI": "1"}),
        ("off", {"CODEX_THREAD_ID": "three", "UNSTUCK_SESSION": "gemini:one"}),
    ]:
        done = machine.unstuck(command, env=machine.env | variables)
        assert done.returncode == 1 and "Which?" in done.stderr and "gemini:one" in done.stderr
    assert "not guarded" in machine.unstuck("off", env=machine.env | {"CODEX_THREAD_ID": "new"}).stderr
    assert set(states(machine).values()) == {"watching"}


def test_this_folders_session_comes_first(machine):
    machine.agent("codex", "here").prompt()
    machine.agent("claude-code", "there", cwd=str(machine.home)).loop()
    assert "codex:here" in machine.unstuck("off").stdout


def test_a_session_that_has_ended_is_not_listed_and_keeps_its_stop(machine):
    agent = machine.agent("claude-code", "over").get_stopped()
    agent.send("SessionEnd")
    assert (states(machine), states(machine, "--all")) == ({}, {"over": "stopped"})
    assert agent.prompt("continue").refusal
    assert states(machine) == {"over": "stopped"}


def test_a_session_is_named_by_any_clear_start(machine):
    for session in ("abc1", "abd2\x1b[2J"):
        machine.agent("codex", session).prompt()
    assert "could be" in machine.unstuck("off", "ab").stderr
    assert "is not a session" in machine.unstuck("off", "xyz").stderr
    assert "codex:abc1" in machine.unstuck("off", "ABC").stdout
    details = machine.unstuck("status", "codex:abd").stdout
    assert "watching" in details and "abc1" not in details and "\x1b" not in details
