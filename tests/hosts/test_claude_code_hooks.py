import pytest

from tests.hosts import hooked
from tests.hosts.hooked import DONE, LOOP, corrections, status
from tests.hosts.rig import Call, HttpError, Reply


@pytest.fixture
def agent(claude_code):
    with hooked.installed(claude_code, "--hooks-only"):
        yield claude_code


def test_a_loop_is_corrected_once_and_stopped_until_the_person_says_otherwise(agent, model):
    model.script = lambda request: LOOP
    run = agent.run("Find the folder", stream=True)
    assert corrections(model.requests) == [0] * 4 + [1] * 4
    assert run.events[-1]["terminal_reason"] == "hook_stopped"
    assert "unstuck stopped the agent" in run.stdout and "unstuck stopped the agent" in run.stderr

    assert "unstuck stopped the agent" in agent.run("continue", "--continue").stdout
    assert len(model.requests) == 8

    model.script = lambda request: DONE
    agent.execute(["unstuck", "reset"])
    assert "All done." in agent.run("continue", "--continue").stdout


def test_runs_that_end_in_one_api_error_are_corrected_then_stopped(agent, model):
    model.script = lambda request: HttpError(400, "messages.1: ids must be unique")
    agent.run("Fix the build")
    runs = [agent.run("continue", "--continue") for _ in range(6)]
    assert "unstuck stopped the agent" in runs[-1].stdout
    assert corrections(model.requests)[-1] == 1


def test_a_healthy_run_is_untouched(agent, model):
    model.script = hooked.healthy_work()
    hooked.assert_untouched(agent, model, agent.run("Write the notes"))


def test_killing_the_daemon_does_not_hurt_the_agent(agent, model):
    model.script = hooked.work_that_loses_the_daemon(agent)
    run = agent.run("Write the notes", stream=True)
    hooked.assert_untouched(agent, model, run)
    assert "had died" in run.stdout


def test_a_projects_hooks_beside_the_users_count_nothing_twice(agent, model):
    model.script = [LOOP] * 4 + [DONE]
    with hooked.installed(agent, "--project", "--hooks-only"):
        agent.run("Find the folder")
    assert corrections(model.requests) == [0, 0, 0, 0, 1]


def test_a_stuck_subagent_is_stopped_and_the_main_agent_told(agent, model):
    task = {"description": "Look", "prompt": "Look around", "run_in_background": False}

    def script(request):
        if "Find the folder" not in request.text:
            return LOOP
        return DONE if request.index else Reply(calls=[Call("Agent", task)])

    model.script = script
    assert "All done." in agent.run("Find the folder").stdout
    assert corrections(model.requests) == [0] * 5 + [1] * 4 + [0]
    assert "subagent was stopped" in model.requests[-1].text
    assert "unstuck off" not in model.requests[-1].text
    assert "watching, 0 corrections" in status(agent)


def test_runs_that_end_alike_get_the_correction_as_one_more_turn(agent, model):
    hooked.assert_alike_runs_are_corrected(agent, model, "--continue")
