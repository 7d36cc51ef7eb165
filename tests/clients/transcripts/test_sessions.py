"""Branches, side chains, compaction, injected messages, errors and interruptions, host by host."""

import json

import pytest

from tests.clients.transcripts import samples
from tests.clients.transcripts.reading import actions, one_run, read, reports
from tests.clients.transcripts.samples import (
    ANSWER,
    FAILURE,
    TASK,
    ClaudeCode,
    Pi,
    codex_event,
    codex_user,
    lines,
)
from unstuck_protocol import ContextCompacted, Prompt, RunEnd, ToolResult

both_trees = pytest.mark.parametrize("host", [ClaudeCode, Pi])


def prompts(run):
    return [(prompt.text, prompt.origin) for prompt in reports(run, Prompt)]


@both_trees
def test_attempts_on_sibling_branches_do_not_add_up_to_a_loop(host):
    tree = host()
    tree.user(TASK)
    fork = tree.say("Shall I?")
    for _ in range(3):
        tree.leaf = fork
        tree.user("go ahead")
        tree.tries(2)
    run = one_run(tree)
    assert (len(reports(run, ToolResult)), actions(run)) == (2, [])
    assert run.notes == ["responses on abandoned branches were left out: 4"]


@both_trees
def test_each_root_is_a_conversation_of_its_own(host):
    tree = samples.session(host, 4)
    tree.leaf = None
    tree.user(TASK)
    tree.tries(2)
    assert [actions(run) for run in read(tree)] == [["correct"], []]


@both_trees
@pytest.mark.parametrize("parent", [None, "missing", "r3"])
def test_broken_links_lose_no_records_and_cannot_go_round(host, parent):
    tree = samples.session(host, 4)
    key = "parentUuid" if host is ClaudeCode else "parentId"
    for record in tree.records[1 : None if parent is None else 5]:
        record[key] = parent
    assert len(reports(one_run(tree), ToolResult)) == 4


def test_claude_codes_parallel_results_hang_beside_the_path():
    tree = ClaudeCode()
    tree.user(TASK)
    first = tree.block("m", samples.tool_use("a", "ls"))
    tree.block("m", samples.tool_use("b", "pwd"))
    tree.user([samples.tool_result("b", "/shop")])
    tree.leaf = first
    tree.user([samples.tool_result("a", "cart.py")])
    tree.say(ANSWER)
    run = one_run(tree)
    assert [(result.args["command"], result.result) for result in reports(run, ToolResult)] == [
        ("pwd", "/shop"),
        ("ls", "cart.py"),
    ]
    assert (len(run.steps), run.notes) == (5, [])


@pytest.mark.parametrize("named", [True, False])
def test_each_subagent_is_a_run_of_its_own(named):
    tree = ClaudeCode()
    tree.user(TASK)
    tree.tries(2)
    main = tree.leaf
    for agent, tries in [("a1", 2), ("a2", 4)]:
        tree.leaf, tree.marks = (
            None,
            {"sessionId": "s1", "isSidechain": True, "agentId": agent if named else None},
        )
        tree.user("Try the build.")
        tree.tries(tries)
    tree.leaf, tree.marks = main, {"sessionId": "s1"}
    tree.say(ANSWER)
    runs = read(tree)
    assert [actions(run) for run in runs] == [[], [], ["correct"]]
    assert [run.id for run in runs] == (["s1", "s1/a1", "s1/a2"] if named else ["s1", "s1/r9", "s1/r18"])


def test_claude_codes_compaction_continues_the_run():
    tree = ClaudeCode()
    tree.user(TASK)
    tree.tries(1)
    tree.add(type="system", subtype="compact_boundary", logicalParentUuid=tree.leaf, parentUuid=None)
    tree.user("The goal is the build.", isCompactSummary=True)
    tree.tries(1)
    run = one_run(tree)
    assert [len(reports(run, kind)) for kind in (Prompt, ContextCompacted, ToolResult, RunEnd)] == [
        1,
        1,
        2,
        1,
    ]


def test_records_that_a_resumed_session_writes_again_count_once():
    tree = samples.session(ClaudeCode, 3)
    assert one_run(str(tree) * 2) == one_run(tree)


def test_claude_codes_own_messages_are_not_the_persons():
    tree = ClaudeCode()
    tree.user("<local-command-caveat>Ignore this.</local-command-caveat>", isMeta=True)
    tree.user(TASK, promptSource="typed")
    tree.tries(1)
    tree.user("The body of a skill.", isMeta=True)
    tree.add(type="attachment", attachment={"type": "queued_command", "prompt": "Use cmake."})
    tree.say("Done.")
    tree.user("Stop hook feedback:\nThe tests fail.", isMeta=True)
    tree.say("I will")
    tree.user([{"type": "text", "text": "[Request interrupted by user]"}])
    tree.user("Try again later.", promptSource="sdk")
    tree.say("API Error: 529", isApiErrorMessage=True, apiErrorStatus=529)
    run = one_run(tree)
    assert prompts(run) == [
        (TASK, "user"),
        ("Use cmake.", None),
        ("Stop hook feedback:\nThe tests fail.", "host"),
        ("Try again later.", None),
    ]
    assert [(end.outcome, end.interrupted, end.error, end.status) for end in reports(run, RunEnd)] == [
        ("Done.", None, None, None),
        ("I will", True, None, None),
        (None, None, "API Error: 529", 529),
    ]


def test_errors_that_pi_retried_end_no_run():
    tree = Pi()
    tree.user(TASK)
    for _ in range(3):
        tree.respond([], "error", errorMessage="overloaded")
    tree.say(ANSWER)
    assert [(end.outcome, end.error) for end in reports(one_run(tree), RunEnd)] == [(ANSWER, None)]


def test_pis_other_entries():
    tree = samples.session(Pi, 1)
    tree.add(type="compaction", summary="The goal is the build.")
    tree.add(type="custom", customType="state", data={})
    tree.add(type="custom_message", content="Next round.")
    tree.tries(1)
    tree.user("Use cmake.")
    tree.respond([], "aborted", errorMessage="Request was aborted")
    run = one_run(tree)
    assert prompts(run) == [(TASK, None), ("Next round.", "host"), ("Use cmake.", None)]
    assert [end.interrupted for end in reports(run, RunEnd)] == [None, True]
    assert len(reports(run, ContextCompacted)) == 1


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "Chunk ID: 4b71c6\nWall time: 0.31 seconds\nProcess exited with code 2\nOutput:\nWall time: 1\n",
            ("Process exited with code 2\nOutput:\nWall time: 1\n", True),
        ),
        (
            [{"type": "input_text", "text": "Script completed\nWall time 0.2 seconds\nOutput:\nok"}],
            ("Script completed\nOutput:\nok", None),
        ),
        (json.dumps({"output": "ok", "metadata": {"exit_code": 0, "duration_seconds": 0.4}}), ("ok", False)),
    ],
)
def test_what_codex_wraps_an_output_in_is_no_news(output, expected):
    records = samples.codex_records(1)
    next(record["payload"] for record in records if "output" in record["payload"])["output"] = output
    assert [(result.result, result.error) for result in reports(one_run(lines(records)), ToolResult)] == [
        expected
    ]


def test_codexs_rollback_abort_error_and_compaction():
    records = [
        *samples.codex_records(1),
        *samples.codex_records(4)[1:],
        codex_event("thread_rolled_back", num_turns=1),
        {"type": "compacted", "payload": {"message": "The goal is the build."}},
        codex_user("Use cmake."),
        codex_user("<turn_aborted>The user interrupted.</turn_aborted>"),
        codex_event("turn_aborted"),
        codex_user("Once more."),
        codex_event("task_complete", error={"message": "overloaded"}),
    ]
    run = one_run(lines(records))
    assert [text for text, _ in prompts(run)] == [TASK, "Use cmake.", "Once more."]
    assert [(end.interrupted, end.error) for end in reports(run, RunEnd)] == [
        (None, None),
        (True, None),
        (None, "overloaded"),
    ]
    assert (len(reports(run, ToolResult)), len(reports(run, ContextCompacted))) == (1, 1)


def test_geminis_rewind_drops_what_followed():
    run = one_run(lines([*samples.gemini_log(5), {"$rewindTo": "g2"}]))
    assert len(reports(run, ToolResult)) == 2
    assert run.notes == ["responses on abandoned branches were left out: 4"]


def test_geminis_rewritten_history_adds_only_the_compaction():
    summary = {"id": "new", "type": "user", "content": [{"text": "<state_snapshot>The build."}]}
    kept = [message | {"id": "new " + message["id"]} for message in samples.gemini_messages(3)]
    run = one_run(lines([*samples.gemini_log(3), {"$set": {"messages": [summary, *kept]}}]))
    assert [len(reports(run, kind)) for kind in (Prompt, ToolResult, ContextCompacted)] == [1, 3, 1]


def test_a_command_that_fails_in_gemini_is_an_error_without_its_process_id():
    text = lines(samples.gemini_log(1)).replace(FAILURE, "no\\nExit Code: 2\\nProcess Group PGID: 9748\\n")
    text = text.replace('"bash"', '"run_shell_command"')
    assert [(result.result, result.error) for result in reports(one_run(text), ToolResult)] == [
        ("no\nExit Code: 2\n", True)
    ]


def test_opencodes_compaction_and_abort():
    messages = [
        *samples.opencode_messages(1)[:-1],
        {"info": {"role": "user"}, "parts": [{"type": "compaction"}]},
        {"info": {"role": "assistant", "summary": True}, "parts": [{"type": "text", "text": "The build."}]},
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": "Carry on.", "synthetic": True}]},
        {"info": {"role": "assistant", "error": {"name": "MessageAbortedError"}}, "parts": []},
    ]
    run = one_run(json.dumps({"info": {}, "messages": messages}))
    assert (len(run.steps), prompts(run), len(reports(run, ContextCompacted))) == (4, [(TASK, None)], 1)
    assert [end.interrupted for end in reports(run, RunEnd)] == [True]
