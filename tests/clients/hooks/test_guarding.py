"""What all hook hosts get."""

import json
from pathlib import Path

import pytest

from tests.clients.hooks.machine import HOOK_HOSTS, UNSTUCK

every_host = pytest.mark.parametrize("host", HOOK_HOSTS)


@every_host
def test_a_loop_is_corrected_then_stopped_until_a_new_instruction(warm, host):
    agent = warm.agent(host)
    assert agent.prompt() == {}
    correction = agent.loop()
    assert correction.context.startswith("[unstuck]") and not correction.stop
    assert "4 times" in correction["systemMessage"]

    verdict = agent.loop()
    assert not verdict.context
    reason = verdict["stopReason" if host == "gemini" else "systemMessage"]
    assert "4 times" in reason and "`make check`" in reason and '"unstuck allow"' in reason
    assert reason.count("\n") == 1 and agent.session not in reason
    assert json.dumps(verdict).count("4 times") == 1

    later = [agent.call(), agent.finish("Stopped.")]
    assert later[0].stop and (later[1].stop or host == "copilot")
    assert "4 times" not in str(later) and "allow" not in str(later)
    assert agent.prompt("continue").refusal == agent.prompt("Fix the build").refusal == reason
    assert agent.prompt("Write the missing Makefile rule instead") == {}
    assert agent.call() == {}


@every_host
def test_a_command_whose_result_moves_on_is_left_alone(warm, host):
    agent = warm.agent(host)
    assert not any(
        agent.call("make test", f"{count} failed, {20 - count} passed") for count in (9, 7, 4, 2, 1)
    )
    assert agent.finish("All pass.") == {}


@every_host
def test_runs_that_end_alike_are_corrected_at_their_end(warm, host):
    decision = "deny" if host == "gemini" else "block"
    agent = warm.agent(host)
    answers = []
    for text in ("Fix the build", "continue", "continue"):
        agent.prompt(text)
        answers.append(agent.finish("I changed the linker flags, and the build gives the same output."))
    assert answers[:2] == [{}, {}]
    assert answers[2]["decision"] == decision and answers[2]["reason"].startswith("[unstuck]")


def in_project(machine, host, name, settings):
    project = machine.root / f"{name}-{host}"
    (project / ".git").mkdir(parents=True)
    (project / "unstuck.toml").write_text(settings)
    return machine.agent(host, cwd=str(project))


def test_watching_only_tells_the_person_and_not_the_model(warm):
    assert list(in_project(warm, "claude-code", "watch", "watch_only = true").loop()) == ["systemMessage"]


def test_a_bad_settings_file_is_named_once(warm):
    agent = in_project(warm, "claude-code", "bad", "watch_only = 7")
    assert "unstuck.toml was ignored" in agent.prompt()["systemMessage"]
    assert agent.loop().context


@every_host
def test_reorientation_reaches_the_model_when_it_is_on(warm, host):
    agent = in_project(warm, host, "reorient", "checkpoints = true\nintervals = [2, 50]")
    answers = []
    for word in ("alpha", "beta", "gamma"):
        if host in ("codex", "copilot"):
            answers.append(agent.send("PreToolUse", tool_name="Bash", tool_input={}))
        elif host == "gemini":
            assert agent.send("BeforeModel", llm_request={"messages": []}) == {}
        answers.append(agent.call(f"cat {word}", word))
    assert ["scope" in it.context.lower() for it in answers if it] == [True]


@every_host
def test_a_call_counts_once_with_the_users_hooks_and_the_projects(warm, host):
    files = {
        "claude-code": ".claude/settings.json",
        "codex": ".codex/hooks.json",
        "gemini": ".gemini/settings.json",
    }
    copilots = {warm.home: ".copilot/hooks/unstuck.json", warm.cwd: ".github/hooks/unstuck.json"}
    agent = warm.agent(host)
    agent.commands = []
    warm.env["PATH"] = str(Path(UNSTUCK).parent)
    for folder, flags in ((warm.home, []), (warm.cwd, ["--project"])):
        warm.unstuck("install", host, *flags)
        groups = next(
            iter(json.loads((folder / files.get(host, copilots[folder])).read_text())["hooks"].values())
        )
        agent.commands.append(["/bin/sh", "-c", groups[0]["hooks"][0]["command"]])
    assert agent.loop().context
    del agent.commands[0]
    assert "unstuck stopped" in json.dumps(agent.loop())


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_subagents_are_sessions_of_their_own(warm, host):
    main = warm.agent(host)
    main.prompt()
    assert not any(warm.agent(host, main.session, agent_id=id).call() for id in "abcd")
    stuck = warm.agent(host, main.session, agent_id="e").get_stopped()
    stuck.send("SubagentStop")
    assert stuck.call().stop

    told = main.send("PreToolUse", tool_name="Bash") if host == "codex" else main.call()
    assert "subagent was stopped" in told.context and not told.stop
    main.prompt("Now update the changelog")
    assert stuck.call() == {}


def test_no_text_is_kept_on_disk(warm):
    secret = "zebra-crossing"
    for host in HOOK_HOSTS:
        agent = warm.agent(host)
        agent.prompt(secret)
        agent.call(f"echo {secret}", secret)
        agent.send("PreToolUse", tool_name="apply_patch", tool_input={"command": secret})
    files = [path for path in warm.runtime.rglob("*") if path.is_file()]
    assert files and not any(secret in path.read_text() for path in files)


def test_a_huge_result_and_half_an_emoji_are_judged_like_any_other(warm):
    agent = warm.agent("claude-code")
    assert agent.call("cat log", "a line of the log\n" * 900_000) == {}
    assert [bool(agent.call(result="error \ud83d").context) for _ in range(4)] == [False] * 3 + [True]


@every_host
def test_the_persons_commands_work_as_prompts_and_never_reach_the_model(warm, host):
    agent = warm.agent(host)
    agent.prompt()
    agent.get_stopped()
    status = agent.prompt("unstuck status").refusal
    assert "is stopped" in status and "Settings" not in status
    assert "tell the agent to continue" in agent.prompt(" Unstuck allow\n").refusal
    assert agent.prompt("continue") == {} and agent.loop() == {}
    assert "off. unstuck on" in agent.prompt("`unstuck off`").refusal
    assert agent.prompt("Why is unstuck off?") == {}


def test_only_the_person_can_give_a_command(warm):
    agent = warm.agent("claude-code")
    assert agent.prompt("unstuck off", source="system") == {}
    assert warm.agent("claude-code", agent.session, agent_id="a").prompt("unstuck off") == {}
    assert agent.loop().context


def test_allow_reaches_a_stopped_subagent(warm):
    main = warm.agent("claude-code")
    main.prompt()
    stuck = warm.agent("claude-code", main.session, agent_id="a").get_stopped()
    assert "lifted" in main.prompt("unstuck allow").refusal
    assert stuck.loop() == {}


SAID = "unstuck: deliberate. I rerun the flaky check until it fails."
REPLIES = {
    "claude-code": {"type": "assistant", "message": {"content": [{"type": "text", "text": SAID}]}},
    "codex": {"type": "response_item", "payload": {"role": "assistant", "content": SAID}},
    "copilot": {"type": "assistant.message", "data": {"content": SAID}},
    "gemini": {"type": "gemini", "content": SAID},
}


@every_host
def test_the_agent_may_answer_in_its_reply(warm, host):
    agent = warm.agent(host)
    agent.prompt()
    assert "unstuck: deliberate" in agent.loop().context
    agent.save(REPLIES[host])
    assert not any(it.context or it.stop for it in [agent.call() for _ in range(5)])


def test_the_agent_may_answer_in_a_call(warm):
    agent = warm.agent("claude-code")
    agent.loop()
    assert "deliberate" in agent.call(f"make check # {SAID}")["systemMessage"]
    assert agent.loop() == {}
