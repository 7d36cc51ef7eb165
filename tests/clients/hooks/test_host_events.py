"""What is particular to one host."""

import json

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
    assert bool(agent.get_stopped().prompt(text, source=source).refusal) is not lifts


def test_claude_codes_scheduled_runs_may_say_the_same(warm):
    agent = warm.agent("claude-code")
    for _ in range(4):
        assert agent.prompt("Check the build") == {}
        assert agent.finish(ANSWER, session_crons=[{"id": "a"}]) == {}


def test_claude_codes_scheduled_prompt_lifts_no_stop(warm):
    agent = warm.agent("claude-code")
    agent.finish("Scheduled.", session_crons=[{"id": "a", "prompt": "Check the deployment"}])
    assert agent.get_stopped().prompt("Check the deployment").refusal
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


def test_claude_codes_runs_that_end_in_one_api_error_are_corrected_then_stopped(warm):
    agent, answers = warm.agent("claude-code"), []
    while len(answers) < 9 and not (answers and answers[-1].refusal):
        answers.append(agent.prompt("continue"))
        said = "API Error: 400 tool_use ids must be unique"
        assert agent.send("StopFailure", error="unknown", last_assistant_message=said) == {}
    assert [bool(it.context) for it in answers] == [False] * 3 + [True] + [False] * 3
    assert "unstuck corrected" in answers[3]["systemMessage"]
    assert answers[-1].refusal.count("unstuck stopped") == 1


@pytest.mark.parametrize(
    "events", [["SessionEnd"], ["StopFailure", "SessionEnd"], ["SessionEnd", "StopFailure"]]
)
def test_an_api_error_counts_once_whichever_hook_gets_to_run(warm, events, tmp_path):
    agent, said, answers = warm.agent("claude-code"), "API Error: 400 tool_use ids must be unique", []
    record = {"type": "assistant", "isApiErrorMessage": True, "message": {"content": [{"text": said}]}}
    transcript = tmp_path / "session.jsonl"
    for _ in range(4):
        answers.append(agent.prompt("continue", transcript_path=str(transcript)))
        with transcript.open("a") as file:
            print(json.dumps(record), file=file)
        for name in events:
            agent.send(name, last_assistant_message=said, transcript_path=str(transcript))
    assert [bool(it.context) for it in answers] == [False] * 3 + [True]


def test_a_compaction_shows_nothing_of_a_stop(warm):
    assert warm.agent("claude-code").get_stopped().send("PostCompact") == {}


def test_a_first_batch_of_equal_calls_is_only_corrected(warm):
    agent = warm.agent("claude-code")
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "Exit code 2"}
    answer = agent.send("PostToolBatch", tool_calls=[call] * 9)
    assert answer.context and not answer.stop


def test_claude_codes_hooks_leave_copilots_events_alone(machine):
    machine.env["COPILOT_CLI"] = "1"
    assert machine.agent("claude-code", timestamp="2026-01-01T00:00:00Z").loop() == {}


def rejected_by_codex(number):
    call = {"type": "function_call", "name": "nosuch", "arguments": "{}", "call_id": f"c{number}"}
    output = {"type": "function_call_output", "output": "unsupported call: nosuch", "call_id": f"c{number}"}
    return [{"type": "response_item", "payload": it} for it in (call, output)]


def test_codexs_rejected_calls_are_corrected_at_the_first_chance_and_not_stopped_unheard(warm):
    agent = warm.agent("codex")
    agent.prompt()
    agent.save(*(record for number in range(25) for record in rejected_by_codex(number)))
    answer = agent.finish("I could not do it.")
    assert answer["decision"] == "block" and "`nosuch`" in answer["reason"] and not answer.stop


def test_a_codex_call_whose_rejection_is_read_later_counts_once(warm):
    agent, answers = warm.agent("codex"), []
    agent.prompt()
    agent.save({"type": "response_item", "payload": {"type": "function_call", "call_id": "never answered"}})
    for number in range(4):
        for record in rejected_by_codex(number):
            agent.save(record)
            answers.append(agent.send("PreToolUse", tool_name="Bash"))
    assert [bool(it.context) for it in answers] == [False] * 7 + [True]


def test_copilot_denies_a_tool_that_asks_for_no_permission(warm):
    agent = warm.agent("copilot").get_stopped()
    assert [bool(agent.send("PreToolUse", tool_name="Read").stop) for _ in range(2)] == [False, True]


def before_model(agent, *texts):
    messages = [{"role": "user", "content": text} for text in ("<session_context>", *texts)]
    return agent.send("BeforeModel", llm_request={"messages": messages})


def test_geminis_warning_after_our_correction_becomes_the_stop(warm):
    agent = warm.agent("gemini")
    assert agent.loop().context
    assert "unstuck stopped" in before_model(agent, WARNING).stop
    assert agent.prompt("continue").refusal


def test_the_prompt_that_gemini_sends_after_a_stop_does_not_lift_it(warm):
    agent = warm.agent("gemini").get_stopped()
    nudge = "[System: You successfully executed a tool but returned an empty response.]"
    assert agent.prompt(nudge) == {"decision": "deny", "reason": "Stopped by unstuck."}
    assert agent.prompt("continue").refusal


def test_calls_that_gemini_rejects_are_corrected_by_a_prompt_that_starts_no_new_count(warm):
    agent = warm.agent("gemini")
    agent.prompt()
    for id in "abcd":
        call = {"id": id, "name": "Bash", "args": {}, "status": "error", "resultDisplay": "No command"}
        agent.save({"type": "gemini", "toolCalls": [call]})
        answer = before_model(agent)
    assert "unstuck corrected" in answer.refusal
    correction = agent.finish("")["reason"]
    assert "safest in the call" in correction and agent.prompt(correction) == {}
    assert "unstuck stopped" in before_model(agent, WARNING).stop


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
