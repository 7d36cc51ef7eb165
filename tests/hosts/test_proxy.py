"""Released agents, with the proxy as their base URL."""

from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from tests.clients.proxy.running import Proxy
from tests.clients.proxy.scripts import DONE, ENDLESS, LOOP, MARKER, STOPPED, corrections, looping
from tests.hosts.hooked import healthy_work, installed, trust_hooks
from tests.hosts.rig import Reply, Shell
from tests.hosts.rig.by_base_url import Aider, LangGraph, OpenAIAgents, PydanticAI, Qwen
from tests.hosts.rig.launchers import ClaudeCode, Codex, Copilot, Opencode, Pi

WITH_TOOLS = [ClaudeCode, Codex, Qwen, LangGraph, OpenAIAgents, PydanticAI]


@pytest.fixture
def behind_proxy(model):
    def start(kind):
        agent = stack.enter_context(closing(kind(model)))
        agent.model = agent.proxy = stack.enter_context(closing(Proxy(model.url, agent.home, env=agent.env)))
        agent.configure()
        return agent

    with ExitStack() as stack:
        yield start


def cycle(request):
    """Qwen Code has a guard of its own for one call that repeats."""
    return Reply(calls=[Shell(["ls missing", "cat missing"][request.index % 2])])


def output(run):
    return run.stdout + run.stderr


@pytest.mark.parametrize("kind", WITH_TOOLS)
def test_healthy_work_and_then_a_loop_of_calls(kind, behind_proxy, model):
    work, agent = healthy_work()[:-1], behind_proxy(kind)
    model.script = lambda request: work[request.index] if request.index < len(work) else cycle(request)
    run = agent.run("Write the notes")
    assert run.returncode != 0 and STOPPED in output(run), output(run)
    counts = corrections(model)
    assert counts == sorted(counts) and counts[len(work) + 1] == 0 and counts[-1] == 1
    said = agent.proxy.says("Stopped")
    assert (said.count("Corrected"), said.count("Stopped")) == (1, 1) and "fault" not in said


@pytest.mark.parametrize("channel", ["thinking", "text"])
@pytest.mark.parametrize("kind", WITH_TOOLS)
def test_a_looping_response_is_cut_and_the_work_goes_on(kind, channel, behind_proxy, model):
    agent, streams = behind_proxy(kind), kind is not PydanticAI
    thinking = "" if kind is LangGraph else "Afresh."  # it never sends thinking back, which providers refuse
    model.script = [looping(channel, streams), Reply("Writing.", thinking, [Shell("touch made")]), DONE]
    run = agent.run("Make the file")
    assert run.returncode == 0 and "All done." in run.stdout, output(run)
    assert (agent.cwd / "made").exists() and model.requests[0].was_cut() == streams
    assert corrections(model) == [0, 1, 1]
    assert "Wait, the setting" not in model.requests[-1].text and "Writing." in model.requests[-1].text


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Qwen, LangGraph, OpenAIAgents])
def test_a_second_looping_response_is_a_failure_that_no_retry_hides(kind, behind_proxy, model):
    model.script = [looping("text")] * 2
    run = behind_proxy(kind).run("Make the file")
    assert run.returncode != 0 and STOPPED in output(run), output(run)


@pytest.mark.parametrize("kind", [ClaudeCode, Qwen])
def test_the_persons_words_lift_a_stop(kind, behind_proxy, model):
    agent, model.script = behind_proxy(kind), cycle
    assert STOPPED in output(agent.run("Find the folder"))
    model.script = lambda request: DONE
    assert STOPPED in output(agent.run("continue", "--continue"))
    assert "All done." in agent.run("unstuck allow", "--continue").stdout
    said = agent.proxy.says("is allowed")
    assert corrections(model)[-1] == said.count("Corrected") == said.count("Stopped") == 1


WHOLE_FILE = "notes.txt\n```\n"


@pytest.mark.parametrize("start", ["", WHOLE_FILE], ids=["in its words", "in the edit"])
def test_aider_applies_only_the_edit_that_follows_a_cut(start, behind_proxy, model):
    agent, edit = behind_proxy(Aider), Reply(f"{WHOLE_FILE}fresh\n```\n")
    (agent.cwd / "notes.txt").write_text("old\n")
    model.side = lambda request: edit if MARKER in request.text else Reply(replace(ENDLESS, start=start))
    run = agent.run("Rewrite the notes", "notes.txt")
    assert (agent.cwd / "notes.txt").read_text() == "fresh\n", output(run)
    assert [request.was_cut() for request in model.side_requests] == [True, True, False]


def test_aider_is_stopped_after_the_correction_and_changes_nothing(behind_proxy, model):
    agent, model.side = behind_proxy(Aider), lambda request: Reply(replace(ENDLESS, start=WHOLE_FILE))
    (agent.cwd / "notes.txt").write_text("old\n")
    assert STOPPED in output(agent.run("Rewrite the notes", "notes.txt"))
    assert len(model.side_requests) == 3 and (agent.cwd / "notes.txt").read_text() == "old\n"


@pytest.mark.parametrize(
    ("kind", "flags"),
    [(ClaudeCode, ["--hooks-only"]), *((kind, []) for kind in (ClaudeCode, Codex, Copilot, Pi, Opencode))],
)
@pytest.mark.parametrize("first", [LOOP, looping("thinking")], ids=["calls", "thinking"])
def test_with_hooks_too_there_is_one_correction(kind, flags, first, behind_proxy, model):
    def script(request):
        heard = [each for each in model.requests if MARKER in each.text]
        return first if not heard else LOOP if len(heard) < 3 else DONE

    agent, model.script = behind_proxy(kind), script
    with installed(agent, *flags):
        if kind is Codex:
            trust_hooks(agent)
        assert "All done." in agent.run("Find the folder").stdout
    assert max(corrections(model)) == 1
    # Copilot CLI asks at temperature 0, so its first cut is followed by a try with no correction.
    cuts = 2 if kind is Copilot and first is not LOOP else 1
    assert agent.execute(["unstuck", "log", "--json"]).stdout.count('"corrected"') == cuts
