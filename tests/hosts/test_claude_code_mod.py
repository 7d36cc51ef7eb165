"""The mod in the released Claude Code."""

import re

import pytest

from tests.clients.hooks.machine import kill_daemon
from tests.hosts import hooked
from tests.hosts.adapters import (
    CLIENTS,
    HEALTHY_CALLS,
    LOOPED,
    TEXT_LOOP,
    THINKING_LOOP,
    configure,
    corrections,
    journal,
    loop_found_at_the_end,
    lose_unstuck,
    wait_until,
)
from tests.hosts.hooked import DONE, LOOP
from tests.hosts.rig import Call, HttpError, Repeat, Reply

MOD = ".claude/skills/unstuck/claude-code"
FIELDS = {"level": "design", "scope": "the cache", "state": "half done", "next": "rerun"}


@pytest.fixture
def agent(claude_code):
    with hooked.installed(claude_code):
        yield claude_code


def test_a_looping_response_is_cut_corrected_then_stopped(agent, model):
    model.script = [THINKING_LOOP, TEXT_LOOP]
    run = agent.run("Fix the cache")
    assert [request.was_cut() for request in model.requests] == [True, True]
    assert corrections(model) == [0, 1]
    assert LOOPED not in model.requests[1].text
    assert (run.stdout + run.stderr).count("Stopped the run") == 1
    stop, correction = journal(agent)
    assert (stop["host"], stop["folder"]) == ("claude-code", str(agent.cwd))
    assert [correction["transcript"]] == [str(path) for path in agent.transcripts()]
    # The relay has gone, and the user's daemon works in its own folder.
    wait_until(lambda: not list(agent.runtime.glob("unstuck/relay-*")))


def test_a_stop_holds_until_the_person_allows_it_and_never_reaches_the_model(agent, model):
    model.script = lambda request: LOOP
    agent.run("Find the folder")
    assert corrections(model) == [0] * 4 + [1] * 4
    assert "ls missing-folder" in model.requests[-1].text.partition(hooked.CORRECTION)[2]
    refused = agent.run("continue", "--continue")
    assert "/unstuck allow" in refused.stdout + refused.stderr

    agent.run("/unstuck allow", "--continue")
    model.script = lambda request: LOOP if request.index < 14 else DONE
    assert "All done." in agent.run("continue", "--continue").stdout
    assert corrections(model)[8:] == [1] * 7
    assert "Stopped the run" not in model.requests[-1].text


def test_the_agent_may_answer_that_it_is_deliberate(agent, model):
    answer = Reply("unstuck: deliberate, the folder appears when the mount is up.", calls=LOOP.calls)
    model.script = [*[LOOP] * 4, answer, *[LOOP] * 6, DONE]
    assert "All done." in agent.run("Find the folder").stdout
    assert corrections(model)[-1] == 1


def test_a_loop_found_at_the_end_is_corrected_after_its_call(agent, model):
    model.script = [loop_found_at_the_end(), DONE]
    assert "All done." in agent.run("Fix the cache").stdout
    assert corrections(model) == [0, 1]
    assert "sum-42" in model.requests[1].text


def test_a_healthy_run_is_untouched_though_the_daemon_is_killed(agent, model):
    model.script = [*hooked.work_that_loses_the_daemon(agent), THINKING_LOOP, DONE]
    run = agent.run("Write the notes")
    assert (run.returncode, run.stdout, run.stderr) == (0, "All done.\n", "")
    assert "[unstuck]" not in model.requests[-1].text
    assert not [tool for tool in model.requests[-1].tools if "unstuck" in tool]
    assert "All done." in agent.run("Think it over").stdout


def test_runs_that_end_alike_are_corrected_across_restarts(agent, model):
    hooked.assert_alike_runs_are_corrected(agent, model, "--continue")


def test_runs_that_end_in_one_error_are_noticed(agent, model):
    model.script = lambda request: HttpError(400, "The widget field is not allowed")
    agent.run("Fix the build")
    for _ in range(3):
        agent.run("continue", "--continue")
    assert "repeated_run_error" in [entry["kind"] for entry in journal(agent)]


def test_a_hook_that_refuses_every_ending_is_a_loop(agent, model):
    hook = {"type": "command", "command": "echo 'Keep going.' >&2; exit 2"}
    agent.write(agent.cwd / ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [hook]}]}})
    model.script = lambda request: Reply("I changed the linker flags, and the build gives the same output.")
    agent.run("Fix the build")
    assert [entry["type"] for entry in journal(agent)] == ["stopped", "corrected"]
    assert corrections(model)[-1] == 1


@pytest.mark.parametrize(
    ("loop", "expected"), [(LOOP, [0] * 5 + [1] * 4 + [0]), (THINKING_LOOP, [0, 0, 1, 0])]
)
def test_a_stuck_subagent_is_stopped_alone_and_its_caller_told(agent, model, loop, expected):
    task = {"description": "Look", "prompt": "Look around", "run_in_background": False}

    def script(request):
        if "Find the folder" not in request.text:
            return loop
        return DONE if request.index else Reply(calls=[Call("Agent", task)])

    model.script = script
    assert "All done." in agent.run("Find the folder").stdout
    assert corrections(model) == expected
    assert "subagent was stopped" in model.requests[-1].text


def test_off_covers_subagents(agent, model):
    task = {"description": "Look", "prompt": "Look around", "run_in_background": False}
    model.script = [DONE, Reply(calls=[Call("Agent", task)]), *[LOOP] * 5, DONE, DONE]
    agent.run("Say hello")
    agent.run("/unstuck off", "--continue")
    agent.run("Find the folder", "--continue")
    assert corrections(model) == [0] * 9


def test_checkpoints_come_with_their_tool_once_they_are_asked_for(agent, model):
    configure(agent, checkpoints=True, intervals=[2, 10])
    record = [Reply(calls=[Call("mcp__unstuck__checkpoint", it)]) for it in (FIELDS | {"scope": ""}, FIELDS)]
    model.script = [*HEALTHY_CALLS[:2], *record, DONE]
    agent.run("Check each part")
    assert [request.text.count("with the checkpoint tool") for request in model.requests] == [0, 0, 1, 1, 1]
    assert "scope must not be empty" in model.requests[3].text
    assert "Scope: the cache" in agent.run("/unstuck", "--continue").stdout


@pytest.mark.parametrize("file", ["index.ts", "programs.ts"])
def test_the_hooks_guard_when_the_mod_cannot_load_or_start(agent, model, file):
    broken = {"index.ts": "export const register = (", "programs.ts": 'export const PROGRAMS = [["false"]];'}
    agent.write(f"{MOD}/{file}", broken[file])
    model.script = lambda request: LOOP
    agent.run("Find the folder")
    assert corrections(model) == [0] * 4 + [1] * 4


def test_a_missing_unstuck_costs_one_notice(agent, model):
    for file in (f"{MOD}/programs.ts", ".claude/settings.json"):
        lose_unstuck(agent, agent.home / file)
    model.script = [HEALTHY_CALLS[0], DONE]
    run = agent.run("Check each part", stream=True)
    assert (run.returncode, run.events[-1]["result"]) == (0, "All done.")
    said = [it for it in run.events if it.get("subtype") not in ("init", "commands_changed")]
    (notice,) = [str(it) for it in said if "unstuck" in str(it)]
    assert "moved or removed" in notice


def test_the_repository_is_a_marketplace_and_copies_guard_once(claude_code, model):
    try:
        for words in (["marketplace", "add", str(CLIENTS.parent)], ["install", "unstuck@unstuck"]):
            done = claude_code.execute([claude_code.program, "plugin", *words])
            assert done.returncode == 0, done.stdout + done.stderr
        model.script = [THINKING_LOOP, DONE, *[LOOP] * 4, DONE]
        claude_code.run("Fix the cache")
        with hooked.installed(claude_code), hooked.installed(claude_code, "--project"):
            claude_code.run("Find the folder")
        assert corrections(model) == [0, 1, 0, 0, 0, 0, 1]
    finally:
        kill_daemon(claude_code.runtime)


def test_it_stands_down_under_a_supervisor(agent, model):
    agent.env["UNSTUCK_SUPERVISED"] = "1"
    model.script = [*[LOOP] * 5, DONE]
    agent.run("Find the folder")
    assert corrections(model) == [0] * 6


def test_its_types_fit_this_release(claude_code):
    done = claude_code.execute([claude_code.program, "plugin", "validate", str(CLIENTS)])
    assert done.returncode == 0 and "claude-code/index.ts" in done.stdout
    # Its checker is not told that imports may end in .ts, which Node needs.
    assert set(re.findall(r"error (TS\d+)", done.stdout)) <= {"TS5097"}, done.stdout


def test_a_compactions_summary_is_not_judged_and_prints_no_json(agent, model):
    summary = Reply(text=Repeat(LOOPED, times=60))
    model.script = [HEALTHY_CALLS[0], DONE, summary, DONE]
    agent.run("Check each part")
    run = agent.run("/compact", "--continue")
    assert not model.requests[2].was_cut()
    assert "{" not in run.stdout and journal(agent) == []
