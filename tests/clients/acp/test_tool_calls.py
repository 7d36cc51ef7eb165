"""Calls that repeat are caught, and calls that only look alike for lack of detail are not."""

import tracemalloc

import pytest

from tests.clients.acp.bench import Bench, text
from tests.support import fresh_prose

FAILURE = "FAILED test_a.py::test_total\n1 failed"
RUN = {"title": "Run", "kind": "execute", "rawInput": {"command": "./check"}}
KINDS = ["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "other", None]


@pytest.fixture
def bench():
    bench = Bench()
    bench.prompt()
    return bench


def undisturbed(bench):
    return (bench.methods, bench.shown, bench.proxy.guarding) == (["prompt"], "", True)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (RUN, {"content": text(FAILURE)}),
        (RUN, {"rawOutput": FAILURE}),
        (RUN, {"rawOutput": {"output": FAILURE, "metadata": {"exit": 1}}}),
        (RUN, {"rawOutput": {"stdout": FAILURE}}),
        (RUN | {"status": "in_progress"}, {"content": text(FAILURE)}),
        ({"title": "bash", "rawInput": {}}, {"rawInput": {"command": "./check"}, "content": text(FAILURE)}),
        ({"title": "./check", "kind": "execute"}, {"content": text(FAILURE)}),
        (
            {"title": "a.py", "kind": "edit"},
            {"status": "failed", "content": text("Error: old text not found")},
        ),
    ],
)
def test_a_repeat_is_caught_wherever_the_agent_puts_the_details(bench, start, end):
    for _ in range(30):
        bench.call(start, **end)
    assert bench.methods == ["prompt", "cancel"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("end", [{}, {"content": []}, {"content": text("Found 1 match")}, {"rawInput": {}}])
def test_calls_with_no_arguments_never_look_the_same(bench, kind, end):
    for _ in range(40):
        bench.call({"title": "Working", "kind": kind, "content": text("In the project\nfolder")}, **end)
    assert undisturbed(bench)


@pytest.mark.parametrize("end", [{}, {"content": [{"type": "terminal", "terminalId": "t"}]}])
def test_a_result_that_is_not_shown_may_have_been_new(bench, end):
    for _ in range(40):
        bench.call(RUN | {"content": text("Checks the project")}, **end)
    assert undisturbed(bench)


@pytest.mark.parametrize(
    "output",
    ["", "All checks passed\n0 errors", {"ok": True}, "No matches found"],
)
def test_a_batch_with_hidden_arguments_and_equal_results_is_healthy(bench, output):
    for _ in range(40):
        bench.call({"title": "Run", "kind": "execute"}, rawOutput=output)
    assert undisturbed(bench)


def test_waiting_with_hidden_arguments_earns_only_a_notice(bench):
    for _ in range(40):
        bench.call({"title": "Run", "kind": "execute"}, rawOutput="build\nstatus: in_progress")
    assert bench.methods == ["prompt"]
    assert "Noticed (long_wait)" in bench.shown


def test_a_new_picture_is_a_new_result(bench):
    for number in range(40):
        picture = {"type": "content", "content": {"type": "image", "data": str(number)}}
        bench.call({"title": "look", "rawInput": {"tab": 1}}, content=[*text("Taken."), picture])
    assert undisturbed(bench)


def test_tools_of_one_kind_with_the_same_arguments_differ(bench):
    for number in range(6):
        bench.call(
            {"title": f"Restart {fresh_prose(1, number)}", "rawInput": {"force": True}}, rawOutput="ok"
        )
    assert undisturbed(bench)


@pytest.mark.parametrize("changing", [False, True])
def test_output_is_read_from_the_editors_terminal(bench, changing):
    for number in range(12):
        bench.agent(id=number, method="terminal/output", params={"sessionId": "s", "terminalId": str(number)})
        bench.editor(id=number, result={"output": fresh_prose(30, number) if changing else FAILURE})
        bench.call(RUN | {"content": [{"type": "terminal", "terminalId": str(number)}]})
    assert undisturbed(bench) == changing


def test_more_updates_to_a_finished_call_are_not_more_calls(bench):
    bench.call(RUN, rawOutput=FAILURE)
    for _ in range(40):
        bench.update("tool_call_update", toolCallId="0", status="completed", rawOutput=FAILURE, **RUN)
    assert undisturbed(bench)


def test_subagents_do_not_repeat_each_other(bench):
    for number in range(12):
        tag = {"_meta": {"claudeCode": {"parentToolUseId": str(number)}}}
        bench.call(RUN | tag, rawOutput=FAILURE, **tag)
    assert undisturbed(bench)


def test_separate_messages_are_separate_responses(bench):
    for number in range(100):
        chunk = {"type": "text", "text": "The provider is busy, so the request is being sent once more. "}
        bench.update("agent_message_chunk", messageId=str(number), content=chunk)
    assert bench.methods == ["prompt"]


def test_calls_that_never_finish_take_bounded_memory(bench):
    def held_after(calls):
        for _ in range(calls):
            id = next(bench.call_ids)
            bench.update("tool_call", toolCallId=id, rawInput={"a": id * 10_000}, rawOutput="x" * 400_000)
            bench.proxy.out.to_editor.clear()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        full = held_after(100)
        assert held_after(100) < 1.2 * full < 16_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("title", "corrected"), [("notes.txt", True), ("Read", False)])
def test_failures_with_hidden_arguments_are_compared_by_a_title_that_names_the_target(
    bench, title, corrected
):
    for _ in range(4):
        bench.call({"title": title, "kind": "read"}, status="failed", content=text("File not found."))
    assert (bench.methods == ["prompt", "cancel"]) == corrected
