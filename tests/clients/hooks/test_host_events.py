"""What is particular to one host."""

import pytest

ANSWER = "I changed the linker flags, and the build gives the same output."
WARNING = "System: Potential loop detected. Details: Repeated tool call: Bash with arguments {}."


@pytest.mark.parametrize(
    ("text", "source", "lifts"),
    [
        ("Fix the build", "user", True),
        ("Fix the build", "sdk", False),
        ("Look at the linker", "system", False),
        ("<task-notification>The job ended</task-notification>", None, False),
    ],
)
def test_claude_code_says_who_spoke_only_where_it_knows(warm, text, source, lifts):
    agent = warm.agent("claude-code")
    agent.prompt()
    assert bool(agent.get_stopped().prompt(text, source=source).stop) is not lifts


def test_claude_codes_scheduled_runs_may_say_the_same(warm):
    agent = warm.agent("claude-code")
    for _ in range(4):
        assert agent.prompt("Check the build") == {}
        assert agent.finish(ANSWER, session_crons=[{"id": "a"}]) == {}


def test_claude_codes_scheduled_prompt_lifts_no_stop(warm):
    agent = warm.agent("claude-code")
    agent.finish("Scheduled.", session_crons=[{"id": "a", "prompt": "Check the deployment"}])
    assert agent.get_stopped().prompt("Check the deployment").stop
    assert agent.send("SessionEnd") == {}
    assert agent.prompt("Look at the linker") == {}


def test_claude_codes_per_call_events_count_once_beside_the_batch(warm):
    agent = warm.agent("claude-code")
    answers = []
    for id in "abcd":
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": id}
        answers.append(agent.send("PostToolUseFailure", **call, error="Exit code 2"))
        assert agent.send("PostToolBatch", tool_calls=[call | {"tool_response": "Exit code 2"}]) == {}
    assert [bool(it.context) for it in answers] == [False, False, False, True]


def test_different_pictures_are_different_results(warm):
    agent = warm.agent("claude-code")
    for number in range(9):
        picture = [{"type": "image", "source": {"type": "base64", "data": f"iVBORw0KGgo{number}"}}]
        call = {"tool_name": "Read", "tool_input": {"file_path": "plot.png"}, "tool_response": picture}
        assert agent.send("PostToolBatch", tool_calls=[call]) == {}


@pytest.mark.parametrize(("patches", "corrected"), [("aaaaa", True), ("abcde", False)])
def test_a_codex_patch_with_no_result_has_failed(warm, patches, corrected):
    agent = warm.agent("codex")
    *before, last = [
        agent.send("PreToolUse", tool_name="apply_patch", tool_input={"command": it}) for it in patches
    ]
    assert not any(before) and bool(last.context) is corrected


def test_codex_is_pointed_to_run_and_keeps_its_result(warm):
    agent = warm.agent("codex")
    agent.loop()
    verdict = agent.loop()
    assert list(verdict) == ["systemMessage"] and "`unstuck run`" in verdict["systemMessage"]
    assert "`unstuck run`" in agent.call("ls", "a").stop


def before_model(agent, *texts):
    messages = [{"role": "user", "content": text} for text in ("<session_context>", *texts)]
    return agent.send("BeforeModel", llm_request={"messages": messages})


def test_geminis_warning_after_our_correction_becomes_the_stop(warm):
    agent = warm.agent("gemini")
    assert agent.loop().context
    assert "unstuck stopped" in before_model(agent, WARNING).stop
    assert agent.prompt("continue").stop


def test_geminis_warning_about_other_calls_is_left_to_gemini(warm):
    agent = warm.agent("gemini")
    assert agent.loop().context
    for percent in (10, 40, 60, 80):
        assert agent.call("deploy status", f"{percent}% done") == {}
    assert before_model(agent, WARNING) == {}


def test_geminis_subagents_side_by_side_are_not_one_loop(warm):
    agent = warm.agent("gemini")
    for _ in range(2):
        agent.send("BeforeTool", tool_name="invoke_agent", tool_input={})
    assert agent.loop() == {}
    before_model(agent)
    assert agent.loop().context


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_one_repeat_is_fair_after_a_compaction(warm, host):
    agent = warm.agent(host)
    agent.loop(3)
    if host == "gemini":
        before_model(agent, "<state_snapshot>The build fails.</state_snapshot>")
    else:
        agent.send("PostCompact", trigger="auto")
    assert agent.call() == {}
