import json

import pytest

from tests.clients.transcripts import samples
from tests.clients.transcripts.reading import actions, one_run, read, reports
from tests.clients.transcripts.samples import ANSWER, COMMAND, FAILURE, TASK, openai_turn
from unstuck_clients.formats.transcripts.steps import read_messages
from unstuck_protocol import ContextCompacted, Prompt, RunEnd, StreamDelta, ToolResult


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def test_each_message_becomes_the_reports_of_a_live_host():
    run = read_messages(samples.openai_messages(1))
    assert [[report.method for report in step.reports] for step in run.steps] == [
        [],
        ["prompt"],
        ["stream/delta", "stream/delta", "stream/end"],
        ["tool/result", "turn/end"],
        ["stream/delta", "stream/end", "turn/end", "run/end"],
    ]
    assert reports(run, RunEnd) == [RunEnd("scan", ANSWER)]


def test_only_an_answered_prompt_ends_a_run():
    run = read_messages([user("a"), user("b"), assistant(""), user("c")])
    assert reports(run, RunEnd) == [RunEnd("scan", "", actions=[])]


@pytest.mark.parametrize(
    ("text", "is_summary"),
    [
        ("[Context compacted] The goal is paging.", True),
        ("<summary>The goal is paging.</summary>", True),
        ("Earlier messages were summarised to save room.", True),
        ("Check that the messages are summarised.", False),
        ("[Summary of the conversation so far] The goal is paging.", True),
        ("This session is being continued from a previous conversation that ran out of context.", True),
        ("<state_snapshot>", True),
        ("Summarise the conversation, and make the layout more compact.", False),
        ("[bug] the summary is truncated", False),
    ],
)
def test_a_summary_is_a_compaction_and_no_instruction(text, is_summary):
    run = read_messages([user(TASK), *openai_turn("c"), user(text)])
    assert (len(reports(run, ContextCompacted)), len(reports(run, Prompt))) == (is_summary, 2 - is_summary)


def test_an_interruption_is_no_prompt():
    run = read_messages([user(TASK), assistant("I will"), user("[Request interrupted by user]")])
    assert [end.interrupted for end in reports(run, RunEnd)] == [True]
    assert len(reports(run, Prompt)) == 1


@pytest.mark.parametrize(
    ("call_ids", "result_ids", "expected"),
    [
        (["a", "b"], ["b", "a"], ["second", "first"]),
        (["same", "same"], ["same", "same"], ["first", "second"]),
        ([None, None], [None, None], ["first", "second"]),
        (["a", "b"], [None, None], ["first", "second"]),
        ([1, 2], [2, "unknown"], ["second"]),
    ],
)
def test_parallel_results_find_their_calls(call_ids, result_ids, expected):
    calls = [
        {"id": call_id, "function": {"name": name, "arguments": "{}"}}
        for call_id, name in zip(call_ids, ["first", "second"], strict=True)
    ]
    results = [{"role": "tool", "tool_call_id": call_id, "content": "ok"} for call_id in result_ids]
    run = read_messages([{"role": "assistant", "tool_calls": calls}, *results])
    assert [result.name for result in reports(run, ToolResult)] == expected


def test_an_id_used_in_every_turn_names_the_newest_call():
    run = read_messages([openai_turn("c", "unanswered")[0], *openai_turn("c", "answered")])
    assert [result.args for result in reports(run, ToolResult)] == [{"command": "answered"}]


def test_arguments_that_are_not_json_stay_as_written():
    call = {"role": "Assistant", "function_call": {"name": "edit", "arguments": '{"path": "a'}}
    run = read_messages([call, {"role": "function", "name": "edit", "content": "bad"}])
    assert reports(run, ToolResult) == [ToolResult("scan", "edit", '{"path": "a', "bad")]


def test_thinking_left_in_the_reply_goes_to_its_channel():
    deltas = reports(read_messages([assistant("<think>Hmm.</think>Yes.")]), StreamDelta)
    assert [(delta.channel, delta.text) for delta in deltas] == [("thinking", "Hmm."), ("text", "Yes.")]


@pytest.mark.parametrize(("pictures", "looped"), [("ABCDEFGH", False), ("AAAAAAAA", True)])
def test_a_new_screenshot_is_news(pictures, looped):
    messages = [user(TASK)]
    for picture in pictures:
        image = {"type": "image", "source": {"type": "base64", "data": picture * 400}}
        messages += [
            {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "look", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": [image]}]},
        ]
    assert bool(actions(read_messages(messages))) == looped


def test_unknown_messages_keep_their_place_and_are_mentioned():
    run = read_messages([None, {"role": "narrator"}, user(TASK), openai_turn("c")[1]])
    assert [bool(step.reports) for step in run.steps] == [False, False, True, False]
    assert run.notes == [
        "messages of an unknown kind were left out: 2",
        "results of no known call were left out: 1",
    ]


def test_runs_may_come_as_an_array_or_one_document_after_another():
    runs = [{"id": name, "messages": [user(TASK)]} for name in ("a", 2)]
    for text in (
        json.dumps(runs),
        json.dumps(runs, indent=1),
        "\n".join(json.dumps(run, indent=1) for run in runs),
    ):
        assert [run.id for run in read(text)] == ["a", 2]


def test_mini_swe_agents_complaint_is_neither_a_result_nor_an_instruction():
    two_commands = assistant("```bash\nls\n```\n```bash\npwd\n```")
    run = one_run(samples.mini([two_commands, user("Give exactly one action."), *samples.mini_turn()]))
    assert [prompt.origin for prompt in reports(run, Prompt)] == [None, "host"]
    assert [(result.args, result.error) for result in reports(run, ToolResult)] == [
        ({"command": COMMAND}, True)
    ]


def test_mini_swe_agents_tool_calls_and_a_persons_interruption():
    call, result = openai_turn("c")
    steer = user("Use cmake.") | {"extra": {"interrupt_type": "UserInterruption"}}
    run = one_run(samples.mini([call, result | {"extra": {"returncode": 0}}, steer, {"role": "exit"}]))
    assert [(result.result, result.error) for result in reports(run, ToolResult)] == [(FAILURE, False)]
    assert [(prompt.text, prompt.origin) for prompt in reports(run, Prompt)] == [
        (TASK, None),
        ("Use cmake.", None),
    ]


def test_swe_agents_demonstration_is_not_the_run():
    assert [prompt.text for prompt in reports(one_run(json.dumps(samples.swe_agent(1))), Prompt)] == [TASK]


def test_a_swe_agent_trajectory_needs_no_history():
    run = one_run(json.dumps({"trajectory": samples.swe_agent(4)["trajectory"]}))
    assert (len(run.steps), actions(run)) == (8, ["correct"])
