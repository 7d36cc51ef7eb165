import json
import sys

import pytest

from tests.hosts import hooked
from tests.hosts.hooked import DONE, LOOP, corrections, status, trust_hooks
from tests.hosts.rig import Call, Reply

DENIED = "blocked by PreToolUse hook"


@pytest.fixture
def agent(codex):
    with hooked.installed(codex):
        trust_hooks(codex)
        yield codex


def until_denied(request):
    return DONE if DENIED in request.text else LOOP


def test_a_loop_is_corrected_once_and_then_its_calls_are_denied(agent, model):
    model.script = until_denied
    run = agent.run("Find the folder")
    assert corrections(model.requests) == [0] * 4 + [1] * 6
    assert "This run is stopped" in run.stderr

    agent.run("continue", "resume", "--last")
    assert len(model.requests) == 10
    assert "All done." in agent.run("Write the changelog instead", "resume", "--last").stdout
    assert "watching" in status(agent)


def test_a_healthy_run_is_untouched(agent, model):
    model.script = hooked.healthy_work()
    hooked.assert_untouched(agent, model, agent.run("Write the notes"))


def test_killing_the_daemon_does_not_hurt_the_agent(agent, model):
    model.script = hooked.work_that_loses_the_daemon(agent)
    hooked.assert_untouched(agent, model, agent.run("Write the notes"))


def test_a_projects_hooks_beside_the_users_count_nothing_twice(agent, model):
    model.script = [LOOP] * 4 + [DONE]
    with hooked.installed(agent, "--project"):
        trust_hooks(agent)
        run = agent.run("Find the folder")
    assert run.stderr.count("hook: PostToolUse Completed") == 8
    assert corrections(model.requests) == [0, 0, 0, 0, 1]


def test_a_patch_that_keeps_failing_is_corrected(agent, model):
    patch = Call("apply_patch", "*** Begin Patch\n*** Update File: gone\n@@\n-a\n+b\n*** End Patch")
    model.script = [Reply(calls=[patch])] * 5 + [DONE]
    agent.run("Change the file")
    assert corrections(model.requests) == [0] * 5 + [1]


@pytest.mark.parametrize("call", [Call("nosuch", {}), Call("exec_command", {"command": "make"})])
def test_calls_that_codex_rejects_are_seen_at_once_and_corrected_at_the_first_chance(agent, model, call):
    seen = []
    look = Reply(calls=[call], before=lambda: seen.append(status(agent)))
    model.script = [Reply(calls=[call])] * 9 + [look, DONE, DONE]
    agent.run("Build it")
    # The oldest Codex has no hook between two rejected calls.
    assert ("watching, 1 correction" in seen[0]) is (agent.pin != "codex-oldest")
    assert corrections(model.requests) == [0] * 11 + [1]


def test_calls_made_from_code_are_guarded_too(agent, model):
    code = Call("exec", 'text((await tools.exec_command({cmd: "ls missing-folder"})).output)')
    model.script = lambda request: DONE if DENIED in request.text else Reply(calls=[code])
    agent.run("Find the folder", "-m", "gpt-5.6-luna")
    assert corrections(model.requests) == [0] * 4 + [1] * 6


def test_a_stuck_subagent_is_denied_and_the_main_agent_is_not(agent, model):
    def script(request):
        if "Find the folder" not in request.text:
            return until_denied(request)
        outputs = [it["output"] for it in request.messages if it.get("type") == "function_call_output"]
        if not outputs:
            return Reply(calls=[Call("spawn_agent", {"message": "Look around"}, "multi_agent_v1")])
        wait = {"targets": [json.loads(outputs[0])["agent_id"]], "timeout_ms": 100_000}
        return DONE if outputs[1:] else Reply(calls=[Call("wait_agent", wait, "multi_agent_v1")])

    model.script = script
    assert "All done." in agent.run("Find the folder", "-m", "scripted", "--enable", "multi_agent").stdout
    assert corrections(it for it in model.requests if "Find the folder" not in it.text) == [0] * 4 + [1] * 6
    assert "subagent was stopped" in model.requests[-1].text
    assert "unstuck off" not in model.requests[-1].text
    assert "watching, 0 corrections" in status(agent)


def test_doctor_knows_whether_the_hooks_are_trusted(codex):
    def doctor():
        done = codex.execute(["unstuck", "doctor"])
        return done.returncode, "until you trust them" in done.stdout

    with hooked.installed(codex):
        assert doctor() == (1, True)
        trust_hooks(codex)
        assert doctor() == (0, False)
        # A reinstall at another path.
        (codex.root / "elsewhere").symlink_to(sys.prefix)
        codex.execute([codex.root / "elsewhere/bin/python", "-m", "unstuck_clients", "install", "codex"])
        assert doctor() == (1, True)


def test_what_uninstall_leaves_is_no_trouble_to_codex(agent, model):
    agent.execute(["unstuck", "uninstall", "codex"])
    model.script = [DONE]
    assert "hook" not in agent.run("Say so").stderr


def test_runs_that_end_alike_get_the_correction_as_one_more_turn(agent, model):
    hooked.assert_alike_runs_are_corrected(agent, model, "resume", "--last")
