"""A stop needs a correction that was heard."""

import pytest

from tests.support import LOOP, types
from unstuck import Guard

CORRECTED = ["detected", "corrected"]
STOPPED = ["detected", "stopped"]


def calls(guard, times, command="make deploy"):
    made = (guard.tool_result("bash", {"command": command}, "Permission denied.", True) for _ in range(times))
    return [event for events in made for event in events]


@pytest.fixture
def guard():
    guard = Guard()
    guard.prompt("Deploy the shop.")
    return guard


@pytest.mark.parametrize(
    ("before", "size"),
    [
        (lambda guard: guard.end_turn(), 200),
        (lambda guard: guard.delta("tool_args", "{}") + guard.end_response(), 200),
        (lambda guard: guard.end_response(), 16),
    ],
)
def test_one_batch_is_corrected_once_and_the_next_is_stopped(guard, before, size):
    before(guard)
    assert types(calls(guard, size) + guard.end_turn()) == CORRECTED
    assert calls(guard, 3) + guard.end_turn() == []
    assert types(calls(guard, size)) == STOPPED


def test_the_end_of_a_response_with_no_deltas_begins_a_batch_too(guard):
    guard.end_turn()
    assert types(calls(guard, 8) + guard.end_response() + calls(guard, 8)) == CORRECTED + STOPPED


def test_a_correction_that_is_queued_inside_a_batch_is_not_heard_yet(guard):
    guard.end_turn()
    guard.prompt(calls(guard, 4)[1].message)
    assert calls(guard, 8) + calls(guard, 1, "make deploy # unstuck: deliberate, a load test") == []


def test_calls_that_slip_past_a_cut_do_not_count(guard):
    guard.end_turn()
    corrected = guard.delta("thinking", LOOP)[1]
    assert guard.end_response() + calls(guard, 8) + guard.end_run(interrupted=True) == []
    guard.prompt(corrected.message)
    assert types(calls(guard, 4)) == STOPPED


def test_a_host_that_showed_one_response_and_no_turn_still_gets_its_stop(guard):
    guard.end_response()
    assert types(calls(guard, 24)) == CORRECTED + STOPPED


@pytest.mark.parametrize(
    "loop",
    [
        lambda guard: calls(guard, 12),
        lambda guard: guard.delta("thinking", LOOP) + guard.end_response(),
        lambda guard: [it for _ in range(3) for it in guard.prompt("go on") + guard.end_run("Nothing.")],
    ],
)
def test_a_run_that_goes_on_after_a_stop_is_stopped_by_its_first_loop(guard, loop):
    calls(guard, 8)
    for _ in range(2):
        assert calls(guard, 12) + guard.end_run(interrupted=True) + guard.prompt("continue") == []
        assert types(loop(guard)) == STOPPED
    assert (guard.status().total_corrections, guard.status().total_stops) == (1, 3)


def test_a_pause_holds_after_a_stop_too(guard):
    calls(guard, 8)
    guard.control("pause")
    assert guard.prompt("continue") + calls(guard, 12) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda guard: guard.configure(sensitivity="eager"),
        lambda guard: guard.command("/unstuck continuation_pattern=^avanti$"),
        lambda guard: guard.control("off") + guard.control("on"),
    ],
)
def test_the_instruction_outlives_a_change_of_settings(change):
    guard = Guard()
    instruction = "Run make deploy 15 times, and print 200 lines of `hello there`."
    guard.prompt("Run make deploy 15 times.")
    change(guard)
    assert calls(guard, 15) == []
    guard.prompt(instruction)
    change(guard)
    assert guard.delta("text", "hello there my friend\n" * 200) + guard.end_response() == []
    epoch = guard.status().epoch
    guard.prompt(instruction)
    assert guard.status().epoch == epoch


@pytest.mark.parametrize("key", ["args", "arguments"])
@pytest.mark.parametrize(("distinct", "expected"), [(True, []), (False, CORRECTED)])
def test_actions_may_be_mappings(guard, key, distinct, expected):
    events = []
    for run in range(4):
        events += guard.prompt("continue")
        events += guard.end_run("Done.", actions=[{"name": "edit", key: {"path": f"{run * distinct}.py"}}])
    assert types(events) == expected


def test_actions_that_cannot_be_read_are_logged_and_no_evidence(guard, caplog):
    assert not any(guard.prompt("continue") + guard.end_run("Done.", actions=[7]) for _ in range(9))
    assert len(caplog.records) == 1
