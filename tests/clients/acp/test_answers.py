"""Deliberate repeating, and the facts about a call, in an editor."""

import pytest

from tests.clients.acp.bench import Bench
from unstuck_clients.routes.acp.updates import Updates
from unstuck_protocol import ToolResult

CALL = {"title": "bash", "kind": "execute", "rawInput": {"command": "make deploy"}}


def fail(bench, times=4):
    for _ in range(times):
        bench.call(CALL, status="failed", rawOutput="Permission denied.")


@pytest.fixture
def corrected(tmp_path):
    bench = Bench(labels=True)
    bench.editor(id=0, method="session/new", params={"cwd": str(tmp_path)})
    bench.agent(id=0, result={"sessionId": "s"})
    (tmp_path / ".git").mkdir()
    bench.prompt()
    fail(bench)
    bench.answer()
    assert "make deploy" in bench.shown
    return bench


@pytest.fixture
def stopped(corrected):
    fail(corrected)
    corrected.answer()
    assert corrected.answers[-1] == 3
    return corrected


def test_the_agents_answer_is_shown_and_gives_it_room(corrected):
    corrected.update(
        "agent_message_chunk", content={"type": "text", "text": "unstuck: deliberate, it is locked"}
    )
    fail(corrected, 30)
    corrected.answer("end_turn")
    assert "is deliberate, so it gets more room" in corrected.shown
    assert (corrected.methods.count("cancel"), corrected.answers[-1]) == (1, "end_turn")


@pytest.mark.parametrize("words", ["/unstuck allow --save", "Unstuck allow --save\n"])
def test_allow_lifts_the_stop_and_never_reaches_the_agent(stopped, words, tmp_path):
    asked = stopped.methods
    stopped.prompt(words, id=2)
    assert stopped.methods == asked
    assert (tmp_path / "unstuck.toml").read_text() == "may_repeat = ['^make deploy$']\n"
    stopped.prompt("continue", id=3)
    fail(stopped, 60)
    assert stopped.methods == [*asked, "prompt"]


def test_a_turn_after_a_stop_is_ended_by_its_first_loop(stopped):
    asked = stopped.methods
    stopped.prompt("continue", id=2)
    fail(stopped)
    stopped.answer(id=2)
    assert (stopped.methods, stopped.answers[-2:]) == ([*asked, "prompt", "cancel"], [3, 3])


@pytest.mark.parametrize(
    ("kind", "asks", "runs_at", "end", "expected"),
    [
        ("execute", False, None, {}, (None, 60)),
        ("execute", True, None, {"rawOutput": {"exit_code": 0}}, (False, None)),
        ("execute", True, 50, {"rawOutput": {"exit_code": 2}}, (True, 10)),
        ("execute", False, None, {"rawOutput": {"output": "", "metadata": {"exit": 1}}}, (True, 60)),
        ("execute", False, None, {"rawOutput": {"contents": [{"exitCode": 0}]}}, (False, 60)),
        ("read", False, 1, {}, (False, 59)),
    ],
)
def test_a_result_has_only_the_error_and_time_that_are_known(kind, asks, runs_at, end, expected):
    updates, call = Updates("s"), {"sessionUpdate": "tool_call_update", "toolCallId": "1"}
    updates.read({**call, **CALL, "sessionUpdate": "tool_call", "kind": kind}, 0)
    if asks:
        updates.ask_permission(call)
    for now in (runs_at, 59) if runs_at else ():
        updates.read({**call, "status": "in_progress"}, now)
    (result,) = (
        it for it in updates.read({**call, "status": "completed", **end}, 60) if isinstance(it, ToolResult)
    )
    assert (result.error, result.duration_s) == expected
