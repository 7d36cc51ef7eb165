"""Races, stalls and faults, in an order that the test chooses."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clients.acp.bench import Bench, line
from tests.support import LOOP
from unstuck.session.session import Session
from unstuck_clients.journal.store import read_entries
from unstuck_clients.routes.acp.conversation import CANCEL_PATIENCE_S

PERMISSION = {
    "method": "session/request_permission",
    "params": {"sessionId": "s", "toolCall": {"toolCallId": "t"}},
}
CANCEL = {"method": "session/cancel", "params": {"sessionId": "s"}}
REFUSED = {"outcome": {"outcome": "cancelled"}}


def looping(**settings):
    bench = Bench(**settings)
    bench.prompt()
    bench.loop()
    return bench


def test_the_correction_waits_for_the_agents_answer():
    bench = looping()
    bench.loop()
    assert (bench.methods, bench.shown) == (["prompt", "cancel"], "")
    bench.answer()
    assert (bench.methods, bench.answers) == (["prompt", "cancel", "prompt"], [])
    bench.answer("end_turn")
    assert bench.answers == ["end_turn"]


@pytest.mark.parametrize("cancel", [CANCEL, {"method": "$/cancel_request", "params": {"requestId": 1}}])
@pytest.mark.parametrize(
    "answer", [{"result": {"stopReason": "end_turn"}}, {"error": {"code": 1, "message": ""}}]
)
def test_the_editors_cancel_wins_over_a_correction(cancel, answer):
    bench = looping()
    bench.editor(**cancel)
    bench.agent(id=1, **answer)
    assert (bench.methods.count("prompt"), bench.answers, bench.shown) == (1, ["cancelled"], "")


def test_a_correction_that_was_never_sent_does_not_count_towards_a_stop():
    bench = looping()
    bench.editor(**CANCEL)
    bench.answer()
    bench.prompt("continue", id=2)
    bench.loop()
    bench.answer(id=2)
    assert bench.to_agent[-1]["params"]["prompt"][0]["text"].startswith("[unstuck]")


def test_what_follows_the_editors_cancel_is_no_evidence():
    bench = Bench()
    bench.prompt()
    bench.editor(**CANCEL)
    bench.loop()
    bench.answer()
    assert (bench.methods, bench.answers) == (["prompt", "cancel"], ["cancelled"])


def test_a_second_prompt_takes_over_from_a_correction():
    bench = looping()
    bench.prompt("Leave that, and write the changelog.", id=2)
    bench.answer()
    bench.answer("end_turn", id=2)
    assert (bench.methods, bench.answers) == (["prompt", "cancel", "prompt"], ["cancelled", "end_turn"])


def test_an_agent_that_never_answers_the_cancel_fails_the_turn():
    bench = looping()
    assert bench.proxy.deadline == CANCEL_PATIENCE_S
    bench.wait(CANCEL_PATIENCE_S - 0.1)
    assert bench.answers == []
    bench.wait(0.2)
    assert "did not answer a cancel" in bench.shown
    bench.answer("end_turn")
    assert (bench.methods, bench.answers, bench.proxy.deadline) == (["prompt", "cancel"], [3], math.inf)


@pytest.mark.parametrize(("editor_cancels", "entries"), [(True, []), (False, ["stopped"])])
def test_the_journal_has_what_became_of_a_correction_that_was_never_sent(
    tmp_path, monkeypatch, editor_cancels, entries
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    bench = looping()
    if editor_cancels:
        bench.editor(**CANCEL)
    bench.wait(CANCEL_PATIENCE_S)
    assert [entry.type for entry in read_entries()] == entries


def test_a_loop_across_runs_is_corrected_with_no_cancel():
    bench = Bench()
    for id in range(8):
        bench.prompt("continue" if id else "Fix the total.", id=id)
        bench.update("agent_message_chunk", content={"type": "text", "text": "I cannot find the file."})
        bench.answer("end_turn", id=id)
        if len(bench.answers) == id:
            break
    assert bench.to_agent[-1]["params"]["prompt"][0]["text"].startswith("[unstuck]")
    assert "cancel" not in bench.methods


def test_permission_requests_get_one_answer_each_round_our_cancel():
    bench = Bench()
    bench.prompt()
    bench.agent(id=1, **PERMISSION)
    bench.loop()
    bench.agent(id=2, **PERMISSION)
    bench.editor(id=1, result={"outcome": {"outcome": "selected", "optionId": "yes"}})
    bench.answer()
    assert [(each["id"], each["result"]) for each in bench.to_agent if "result" in each] == [
        (1, REFUSED),
        (2, REFUSED),
    ]
    assert [each["id"] for each in bench.to_editor if "id" in each] == [1]
    assert {"jsonrpc": "2.0", "method": "$/cancel_request", "params": {"requestId": 1}} in bench.to_editor
    assert [(it["toolCallId"], it["status"]) for it in bench.updates("tool_call_update")] == [("t", "failed")]


def test_an_id_in_the_other_direction_is_not_the_answer():
    bench = looping()
    bench.agent(id=1, method="fs/read_text_file", params={"sessionId": "s", "path": "/a"})
    bench.editor(id=1, result={"content": "a"})
    bench.agent(id="1", result={})
    assert bench.to_agent[-1]["result"] == {"content": "a"}
    assert bench.methods == ["prompt", "cancel"]


def test_only_the_answer_is_taken_out_of_a_batch():
    bench = looping()
    other = {"jsonrpc": "2.0", "method": "_ping", "params": {"half": "\ud83d"}}
    bench.proxy.from_agent(line([other, {"jsonrpc": "2.0", "id": 1, "result": {}}]), 0)
    assert (bench.to_editor[-1], bench.methods[-1]) == ([other], "prompt")


@pytest.mark.parametrize("method", ["new", "load", "resume", "fork"])
def test_settings_come_from_the_sessions_folder(method):
    bench = Bench()
    named = {"new": None, "fork": "parent"}.get(method, "s")
    bench.editor(id=0, method=f"session/{method}", params={"cwd": "/project", "sessionId": named})
    bench.agent(id=0, result={} if named == "s" else {"sessionId": "s"})
    bench.prompt()
    bench.loop()
    assert (bench.folders, bench.methods[-1]) == (["/project"], "cancel")


def test_history_replayed_during_a_turn_is_no_evidence():
    bench = Bench()
    bench.prompt()
    bench.editor(id=2, method="session/load", params={"cwd": "/project", "sessionId": "s"})
    bench.loop()
    assert "cancel" not in bench.methods


def test_watching_only_shows_the_loop_and_leaves_the_agent_alone():
    bench = looping(watch_only=True)
    bench.answer("end_turn")
    assert (bench.methods, bench.answers) == (["prompt"], ["end_turn"])
    assert "[unstuck] Noticed" in bench.shown


@pytest.mark.parametrize("typed", ["/unstuck off", " /Unstuck OFF\r\n", "/unstuck enabled=false"])
def test_the_person_can_switch_the_guard_off(typed):
    bench = Bench()
    bench.prompt(typed, id=0)
    bench.prompt()
    bench.loop()
    assert (bench.methods, bench.answers) == (["prompt"], ["end_turn"])


def test_a_bad_command_is_explained_as_plain_text():
    bench = Bench()
    bench.prompt("/unstuck ![a](b)<img>=1")
    assert (bench.methods, bench.answers) == ([], ["end_turn"])
    assert r"![a\](b)\<img>" in bench.shown


def test_the_command_joins_the_agents_list_once_unstuck_has_spoken():
    bench = Bench()
    bench.update("available_commands_update", availableCommands=[{"name": "init", "description": ""}])
    bench.prompt()
    bench.loop()
    bench.answer()
    lists = [update["availableCommands"] for update in bench.updates("available_commands_update")]
    assert [[command["name"] for command in each] for each in lists] == [["init"], ["init", "unstuck"]]


def test_continuing_after_a_stop_is_said_to_leave_it_stopped():
    bench = looping(policy=("stop",))
    bench.answer()
    bench.prompt("continue", id=2)
    assert bench.methods == ["prompt", "cancel", "prompt"]
    assert "still stopped" in bench.shown


def test_another_version_of_the_protocol_is_passed_on_unguarded():
    bench = Bench()
    for id in (8, 9):
        bench.editor(id=id, method="initialize", params={"protocolVersion": 2})
        bench.agent(id=id, result={"protocolVersion": 2})
    bench.prompt()
    bench.loop()
    assert "cancel" not in bench.methods
    assert ["version 2" in said for said in bench.proxy.out.to_log] == [True]


def test_a_fault_of_ours_leaves_plain_pass_through(monkeypatch):
    bench = looping()
    bench.answer()
    monkeypatch.setattr(Session, "handle", lambda *_: 1 / 0)
    bench.loop()
    bench.loop()
    bench.answer("end_turn")
    assert (len(bench.updates("agent_thought_chunk")), bench.answers) == (3, ["end_turn"])
    assert bench.shown.count("unguarded") == len(bench.proxy.out.to_log) == 1


KEYS = (
    "sessionId update sessionUpdate toolCallId toolCall content text type status rawInput rawOutput title "
    "kind terminalId prompt cwd requestId messageId stopReason _meta"
)
WORDS = "s tool_call tool_call_update agent_message_chunk completed content text diff terminal \ud83d"
METHODS = "prompt update cancel load new close request_permission"
values = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(WORDS.split()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=8,
)
records = st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=5)


@given(st.sampled_from(METHODS.split()), records, records)
def test_odd_shapes_are_passed_on_and_cause_no_fault(method, params, fields):
    bench = Bench()
    bench.prompt()
    bench.update("tool_call", **{**fields, "status": "completed"})
    bench.update("agent_message_chunk", **{**fields, "content": params})
    for id in ({}, {"id": 5}):
        odd = line({"method": f"session/{method}", "params": {"sessionId": "s", **params}, **id})
        bench.proxy.from_agent(odd, 0)
        bench.proxy.from_editor(odd, 0)
        assert bench.proxy.out.to_agent[-1] == bench.proxy.out.to_editor[-1] == odd
    assert bench.proxy.guarding


@given(st.lists(st.sampled_from(["loop", "answer", "cancel", "wait", "prompt"]), max_size=25))
def test_each_prompt_gets_one_answer_and_nothing_follows_a_cancel(moves):
    bench = Bench()
    prompts, answered, cancelled = 0, 0, set()

    def agent_owes():
        return [each["id"] for each in bench.to_agent if each.get("method") == "session/prompt"][answered:]

    for move in [*moves, *["answer"] * 60]:
        if move == "prompt":
            prompts += 1
            bench.prompt(f"Do task {prompts}.", id=prompts)
        elif move == "cancel":
            cancelled.add(prompts)
            bench.editor(**CANCEL)
        elif move == "wait":
            bench.wait(6)
        elif move == "loop":
            bench.update("agent_thought_chunk", content={"type": "text", "text": LOOP})
        elif owed := agent_owes():
            answered += 1
            bench.answer(id=owed[0])
            assert owed[0] not in cancelled or agent_owes() == owed[1:]
    assert sorted(each["id"] for each in bench.to_editor if "id" in each) == list(range(1, prompts + 1))
    assert json.dumps(bench.to_agent).count("[unstuck]") <= prompts
    assert bench.proxy.guarding
