import logging

import pytest

from tests.support import LOOP, fresh_prose, types
from unstuck import Guard, InvalidInput

CORRECTED = ["detected", "corrected"]
STOPPED = ["detected", "stopped"]


def think_in_circles(guard, response=None):
    events = guard.delta("thinking", LOOP, response)
    return events + guard.end_response(response)


def fail_alike(guard, times=4):
    calls = (guard.tool_result("deploy", {"to": "prod"}, "Permission denied.", True) for _ in range(times))
    return [event for events in calls for event in events]


def make_progress(guard, steps):
    for step in range(steps):
        assert guard.tool_result("inspect", {"part": fresh_prose(3, step)}, fresh_prose(40, step)) == []


@pytest.fixture
def guard():
    guard = Guard()
    guard.prompt("Deploy the shop.")
    return guard


def test_the_first_loop_is_corrected_and_the_second_stopped(guard):
    detected, corrected = think_in_circles(guard, "r1")
    assert (detected.action, corrected.abort, corrected.response, corrected.epoch) == (
        "correct",
        True,
        "r1",
        1,
    )
    for part in (detected.detection.reason, "Stop this approach", "verified", "different next action"):
        assert part in corrected.message
    assert guard.prompt(corrected.message, origin="user") == []
    detected, stopped = fail_alike(guard)
    assert (detected.action, stopped.abort, stopped.epoch) == ("stop", False, 1)
    assert guard.status().state == "stopped"
    assert think_in_circles(guard) + fail_alike(guard) == []


def test_the_onset_names_the_step_and_the_place(guard):
    guard.delta("text", "Let me look.")
    guard.end_response()
    guard.tool_result("ls", {}, "shop")
    start = fresh_prose(400)
    onset = guard.delta("thinking", start + LOOP)[0].detection.onset
    assert (onset.step, onset.channel) == (3, "thinking")
    assert len(start) - 512 <= onset.offset <= len(start) + 512


def test_a_response_that_was_cut_is_one_step(guard):
    think_in_circles(guard)
    guard.prompt("continue")
    assert think_in_circles(guard)[0].detection.onset.step == 3


def test_a_stop_needs_fresh_repeating(guard):
    assert types(fail_alike(guard)) == CORRECTED
    assert fail_alike(guard, 3) == []
    assert types(fail_alike(guard, 1)) == STOPPED


def test_deltas_in_flight_are_dropped_until_the_response_ends(guard):
    assert types(guard.delta("thinking", LOOP)) == CORRECTED
    assert guard.delta("thinking", LOOP) + guard.delta("text", LOOP * 9) + guard.end_response() == []
    assert types(guard.delta("thinking", LOOP)) == STOPPED


def test_deltas_in_flight_are_dropped_by_their_id_however_late(guard):
    assert types(think_in_circles(guard, "r1")) == CORRECTED
    guard.prompt("continue")
    assert guard.delta("thinking", LOOP[:700], "r2") + guard.delta("thinking", LOOP, "r1") == []
    assert guard.end_response("r1") == []
    _, stopped = guard.delta("thinking", LOOP[700:], "r2")
    assert stopped.response == "r2"
    assert stopped.detection.chars == think_in_circles(Guard())[0].detection.chars


def test_separate_responses_do_not_add_up(guard):
    assert [event for id in range(3) for event in guard.delta("thinking", LOOP[:960], id)] == []


@pytest.mark.parametrize(
    ("prompt", "keeps_epoch"),
    [
        ({"text": "continue"}, True),
        ({"text": "Go ahead."}, True),
        ({"text": "Now write the changelog.", "origin": "host"}, True),
        ({"text": "Now write the changelog.", "continuation": True}, True),
        ({"text": "[loop, round 3] Check the queue.", "origin": "user"}, True),
        ({"text": "Now write the changelog."}, False),
        ({"text": "continue", "continuation": False}, False),
        ({"text": "Deploy the shop.", "origin": "user"}, False),
    ],
)
def test_only_a_new_instruction_clears_a_stop(guard, prompt, keeps_epoch):
    fail_alike(guard, 8)
    events = guard.prompt(**prompt)
    status = guard.status()
    expected = ("stopped", 1, 1, []) if keeps_epoch else ("watching", 2, 0, ["reset"])
    assert (status.state, status.epoch, status.corrections, types(events)) == expected


@pytest.mark.parametrize(
    "guard",
    [Guard(message="Halt ({kind}). {reason} {0.x}"), Guard(message=lambda found: f"Halt ({found.kind}).")],
)
def test_a_replaced_message_is_still_known_as_our_own(guard):
    detected, corrected = fail_alike(guard)
    assert corrected.message.startswith(f"Halt ({detected.detection.kind}).")
    guard.prompt(corrected.message + "\n", origin="user")
    assert guard.status().corrections == 1


@pytest.mark.parametrize(
    "guard", [Guard(continuation_pattern="^avanti$"), Guard(is_continuation=lambda text: text == "Avanti")]
)
def test_the_continuation_test_can_be_replaced(guard):
    epochs = []
    for text in ("Deploy.", "Avanti", "continue"):
        guard.prompt(text, origin="user")
        epochs.append(guard.status().epoch)
    assert epochs == [1, 1, 2]


def test_a_policy_callable_gets_the_situation():
    seen = []
    answers = ["ignore", "notify", "correct", None]

    def policy(detection, corrections, streaming):
        seen.append((corrections, streaming))
        return answers[len(seen) - 1]

    guard = Guard(policy=policy)
    events = think_in_circles(guard) + fail_alike(guard) + think_in_circles(guard) + fail_alike(guard)
    assert seen == [(0, True), (0, False), (0, True), (1, False)]
    assert types(events) == ["detected", "detected", *CORRECTED, *STOPPED]


@pytest.mark.parametrize("broken", [lambda *_: 1 / 0, lambda *_: 42])
def test_a_broken_callable_leaves_the_default_and_is_logged_once(broken, caplog):
    guard = Guard(policy=broken, message=broken)
    with caplog.at_level(logging.WARNING):
        events = fail_alike(guard, 8)
    assert types(events) == CORRECTED + STOPPED
    assert events[1].message.startswith("[unstuck]")
    assert len(caplog.records) == 1


def test_a_fault_in_a_report_is_not_raised(guard, caplog):
    assert guard.delta("thinking", None) + guard.prompt(None) == []
    assert len(caplog.records) == 1
    assert types(think_in_circles(guard)) == CORRECTED


def test_a_result_need_not_be_text(guard):
    events = [event for _ in range(4) for event in guard.tool_result("lookup", {}, {"rows": []})]
    assert types(events) == CORRECTED


def test_the_policy_setting_is_a_ladder():
    events = fail_alike(Guard(policy=["correct", "correct", "stop"]), 12)
    assert types(events) == CORRECTED * 2 + STOPPED


def test_watch_only_tells_once_a_response_and_never_acts():
    guard = Guard(watch_only=True, policy=lambda *_: "stop")
    events = guard.delta("thinking", LOOP) + think_in_circles(guard) + fail_alike(guard, 8)
    assert [event.action for event in events] == ["notify"] * 3
    assert (guard.status().state, guard.status().corrections) == ("watching", 0)


@pytest.mark.parametrize(
    ("settings", "steps", "expected"),
    [
        ({}, 100, STOPPED),
        ({"forgive_after_steps": 5}, 4, STOPPED),
        ({"forgive_after_steps": 5}, 5, CORRECTED),
        ({"unattended": True}, 29, STOPPED),
        ({"unattended": True}, 30, CORRECTED),
    ],
)
def test_progress_earns_forgiveness(settings, steps, expected):
    guard = Guard(**settings)
    think_in_circles(guard)
    make_progress(guard, steps)
    assert types(think_in_circles(guard)) == expected


def test_off_and_on(guard):
    assert types(guard.control("off") + guard.control("off")) == ["disabled"]
    guard.prompt("Now write the changelog.")
    guard.control("reset")
    guard.control("resume")
    assert think_in_circles(guard) + fail_alike(guard) == []
    assert types(guard.control("on") + guard.control("on")) == ["enabled"]
    assert types(think_in_circles(guard)) == CORRECTED


def test_a_pause_lasts_until_each_source_resumes_and_keeps_the_epoch(guard):
    fail_alike(guard)
    states = []
    for control in ["pause a", "pause b", "resume a", "on x", "resume c", "off x", "on x"]:
        guard.control(*control.split())
        states.append(guard.status().state)
    assert states == ["paused"] * 5 + ["off", "paused"]
    assert think_in_circles(guard) == []
    guard.control("resume", "b")
    assert types(think_in_circles(guard)) == STOPPED


def test_pauses_are_bounded(guard):
    for source in range(64):
        guard.control("pause", str(source))
    with pytest.raises(InvalidInput, match="at most 64"):
        guard.control("pause", "one more")


def test_reset_clears_a_stop_and_on_does_not(guard):
    fail_alike(guard, 8)
    for action in ("on", "pause", "resume"):
        guard.control(action)
        assert guard.status().state == "stopped"
    (reset,) = guard.control("reset")
    assert reset.epoch == 2
    assert types(fail_alike(guard)) == CORRECTED


def test_an_unknown_control_is_refused(guard):
    with pytest.raises(InvalidInput, match="ignore-next-run"):
        guard.control("halt")


@pytest.mark.parametrize(("ignored", "runs_needed"), [(set(), 3), ({2}, 4), ({1, 2, 3}, 6)])
def test_an_ignored_run_is_not_a_repeat(guard, ignored, runs_needed):
    for run in range(runs_needed):
        if run in ignored:
            guard.control("ignore-next-run")
        guard.prompt("continue")
        events = guard.end_run(error="The linker crashed.")
        assert types(events) == (CORRECTED if run == runs_needed - 1 else [])


def test_the_calls_of_restarted_runs_are_not_repeats(guard):
    for _ in range(8):
        assert fail_alike(guard, 2) + guard.end_run(interrupted=True) == []
        guard.control("ignore-next-run")
        guard.prompt("continue")


@pytest.mark.parametrize(("ending", "expected"), [(".", CORRECTED), ("✂", [])])
def test_a_loop_that_the_proxy_has_cut_is_not_corrected_again(guard, ending, expected):
    found_at = Guard().delta("thinking", LOOP)[0].detection.chars
    assert types(guard.delta("thinking", LOOP[: found_at - 1] + ending) + guard.end_response()) == expected


def test_a_loop_on_the_proxys_mark_is_still_caught(guard):
    assert types(guard.delta("thinking", "Let me cut it here ✂ and look once more. " * 400)) == CORRECTED


def test_a_loop_after_the_proxys_mark_is_placed_in_the_whole_response(guard):
    before = f"{fresh_prose(400)}✂{fresh_prose(400, 1)}"
    detected, _ = guard.delta("thinking", before + LOOP)
    assert abs(detected.detection.onset.offset - len(before)) < 500
