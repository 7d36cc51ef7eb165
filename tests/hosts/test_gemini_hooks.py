import pytest

from tests.hosts import hooked
from tests.hosts.hooked import DONE, LOOP, corrections, status
from tests.hosts.rig import Call, Reply, Shell

OWN_WARNING = "Potential loop detected"


@pytest.fixture
def agent(gemini):
    with hooked.installed(gemini):
        yield gemini


@pytest.mark.parametrize(
    ("lap", "expected"),
    [([LOOP], [0] * 4 + [1]), ([LOOP, Reply(calls=[Shell("ls other-folder")])], [0] * 6 + [1] * 4)],
)
def test_a_loop_that_both_guards_see_is_corrected_once_then_stopped(agent, model, lap, expected):
    model.script = lambda request: lap[request.index % len(lap)]
    if agent.pin == "gemini-oldest" and lap[1:]:
        # Its own guard sees no cycles, so our second detection takes its full three laps.
        expected = [*expected, 1, 1]
    run = agent.run("Find the folder")
    assert corrections(model.requests) == expected
    assert not any(OWN_WARNING in request.text for request in model.requests)
    assert "unstuck stopped the agent" in run.stderr and "  stopped, 1 correction" in status(agent)


def test_allow_after_both_guards_saw_a_loop_names_the_real_call(agent, model):
    model.script = lambda request: LOOP
    agent.run("Find the folder")
    agent.execute(["unstuck", "allow", "--save"])
    assert "missing" in (agent.cwd / "unstuck.toml").read_text()


def test_a_loop_that_only_we_see_is_corrected_once_and_stays_stopped(agent, model):
    def script(request):
        arguments = {"command": "ls missing-folder", "description": f"Try {request.index}"}
        return Reply(calls=[Call("run_shell_command", arguments)])

    model.script = script
    assert "unstuck stopped the agent" in agent.run("Find the folder").stderr
    assert corrections(model.requests) == [0] * 4 + [1] * 4
    assert "unstuck stopped the agent" in agent.run("continue", "--resume", "latest").stderr
    assert len(model.requests) == 8


def test_a_healthy_run_is_untouched(agent, model):
    model.script = hooked.healthy_work()
    hooked.assert_untouched(agent, model, agent.run("Write the notes"))


def test_killing_the_daemon_does_not_hurt_the_agent(agent, model):
    model.script = hooked.work_that_loses_the_daemon(agent)
    run = agent.run("Write the notes")
    hooked.assert_untouched(agent, model, run)
    assert run.stderr.count("had died") == 1


def test_calls_that_gemini_rejects_are_corrected_then_stopped(agent, model):
    model.script = lambda request: Reply(calls=[Call("run_shell_command", {"cmd": "make"})])
    assert "unstuck stopped the agent" in agent.run("Build it").stderr
    assert corrections(model.requests) == [0] * 4 + [1]


def test_a_stuck_subagent_is_stopped_and_the_main_agent_told(agent, model):
    def script(request):
        if "complete_task" in request.tools:
            return LOOP
        task = {"agent_name": "generalist", "prompt": "Look around"}
        return DONE if request.index else Reply(calls=[Call("invoke_agent", task)])

    model.script = script
    assert "All done." in agent.run("Find the folder").stdout
    assert corrections(model.requests) == [0] * 5 + [1] * 4 + [0]
    assert "subagent was stopped" in model.requests[-1].text
    assert "unstuck off" not in model.requests[-1].text
    assert "watching, 0 corrections" in status(agent)


def test_runs_that_end_alike_get_the_correction_as_one_more_turn(agent, model):
    hooked.assert_alike_runs_are_corrected(agent, model, "--resume", "latest")
