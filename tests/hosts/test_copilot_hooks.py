import pytest

from tests.hosts import hooked
from tests.hosts.hooked import DONE, LOOP, corrections, status
from tests.hosts.rig import Call, Reply


@pytest.fixture
def agent(copilot):
    with hooked.installed(copilot):
        yield copilot


def test_a_loop_is_corrected_once_and_stays_stopped(agent, model):
    model.script = lambda request: LOOP
    assert agent.run("Find the folder").stdout.count("unstuck stopped the agent") == 1
    assert corrections(model.requests) == [0] * 4 + [1] * 5
    refused = agent.run("continue", "--continue")
    assert "unstuck stopped the agent" in refused.stdout + refused.stderr and len(model.requests) == 9


def test_a_healthy_run_is_untouched(agent, model):
    model.script = hooked.healthy_work()
    hooked.assert_untouched(agent, model, agent.run("Write the notes"))


def test_killing_the_daemon_does_not_hurt_the_agent(agent, model):
    model.script = hooked.work_that_loses_the_daemon(agent)
    run = agent.run("Write the notes")
    hooked.assert_untouched(agent, model, run)
    assert run.stdout.count("had died") == 1


def test_a_projects_hooks_and_claude_codes_beside_the_users_count_nothing_twice(agent, model):
    model.script = [LOOP] * 4 + [DONE]
    for host in ("copilot", "claude-code"):
        agent.execute(["unstuck", "install", host, "--project"])
    agent.run("Find the folder")
    assert corrections(model.requests) == [0, 0, 0, 0, 1]
    assert "claude-code" not in status(agent)


@pytest.mark.parametrize("call", [Call("nosuch", {}), Call("view", {"path": "/usr/missing"})])
def test_calls_that_copilot_rejects_or_denies_are_corrected(agent, model, call):
    model.script = lambda request: DONE if hooked.CORRECTION in request.text else Reply(calls=[call])
    assert "All done." in agent.run("Look around").stdout
    # Denials are read from the session's file, which the oldest release writes late.
    assert len(model.requests) <= (20 if agent.pin == "copilot-oldest" else 7)


def test_a_stuck_subagent_is_denied_and_the_main_agent_told(agent, model):
    task = {"name": "look", "description": "Look", "prompt": "Look around", "agent_type": "general-purpose"}

    def script(request):
        if "Find the folder" not in request.text:
            return DONE if "This run is stopped" in request.text else LOOP
        return DONE if request.index else Reply(calls=[Call("task", task | {"mode": "sync"})])

    model.script = script
    agent.run("Find the folder")
    assert corrections(model.requests) == [0] * 5 + [1] * 6 + [0]
    assert "subagent was stopped" in model.requests[-1].text
    assert "watching, 0 corrections" in status(agent)


def test_runs_that_end_alike_get_the_correction_as_one_more_turn(agent, model):
    hooked.assert_alike_runs_are_corrected(agent, model, "--continue")
