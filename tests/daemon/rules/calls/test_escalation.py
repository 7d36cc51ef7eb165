"""What each kind of evidence leads to."""

import pytest

from tests.daemon.rules.calls.agent import NAMES, Step, detections, each, findings, fresh, grep, read, sh


def test_a_stop_needs_as_much_fresh_repeating_as_the_correction():
    assert findings([sh("make", "Error 2")] * 20) == [(4, "call_cycle", "correct"), (8, "call_cycle", "stop")]


def test_one_read_for_ever_is_corrected_as_weak_evidence_first_and_stopped_in_the_end():
    assert findings([read()] * 30) == [
        (4, "reread", "correct"),
        (8, "call_cycle", "correct"),
        (12, "call_cycle", "stop"),
    ]


def test_one_read_is_a_plain_cycle_when_it_fails_or_the_reread_rule_is_off():
    missing = Step("read", {"path": "a.py"}, "File does not exist.")
    assert findings([missing] * 4) == findings([read()] * 4, detect_reread=False)
    assert findings([missing] * 4) == [(4, "call_cycle", "correct")]


@pytest.mark.parametrize(
    "steps",
    [
        each(lambda n: [read(), fresh(n)]),
        each(lambda n: read(offset=1 + n % 5, limit=100 - n)),
        each(lambda n: grep("sap", NAMES[n])),
    ],
)
def test_weak_evidence_never_stops(steps):
    found = [event for _, event in detections(steps)]
    assert len(found) >= 3
    assert {(it.action, it.detection.evidence) for it in found} == {("correct", "weak")}


def test_a_call_that_works_and_names_a_new_id_each_time_is_never_stopped():
    drops = [sh("git stash drop", f"Dropped ({n * 7919:05x}ab{n:05x}cd)") for n in range(1, 100)]
    assert findings(drops) == [(at, "call_cycle", "correct") for at in (8, 48, 88)]


def test_an_audit_is_warned_once_by_a_rule_however_long_its_refusals():
    refusal = "Error: there is no such policy. " * 6
    audit = [sh(f"./policy --of bucket-{n * 7}", refusal, error=True) for n in range(40)]
    assert [it.kind for it in findings(audit)] == ["stale_calls", "same_error"]


def test_a_job_that_ends_ends_the_wait():
    polls = [Step("job", {"id": 2}, f"Job 2 {state}.") for state in ["is running"] * 6 + ["has exited"] * 4]
    assert findings(polls) == [(10, "call_cycle", "correct")]


@pytest.mark.parametrize(
    "step",
    [
        Step("spawn_agent", {"message": "Fix the build"}, "The agent is running."),
        Step("todowrite", {"todos": ["prune"]}, '[{"content": "prune", "status": "pending"}]'),
    ],
)
def test_starting_the_same_thing_again_is_not_waiting(step):
    assert findings([sh("sleep 5"), *[step] * 4]) == [(5, "call_cycle", "correct")]


def test_retrying_with_a_pause_gets_five_times_the_tries():
    assert findings([sh("sleep 5; ./login", "Error: bad password")] * 20) == [(20, "call_cycle", "correct")]


def test_a_wait_that_moves_on_earns_no_notice():
    assert findings(each(lambda n: [sh("sleep 9"), sh("./status", f"{n // 3}% done")], 90)) == []


def test_a_detection_gives_counts_and_the_onset_but_no_tool_text():
    steps = [fresh(0), *[Step("ba\x1bsh\n" + "x" * 500, {"command": "secret"}, "secret")] * 4]
    [(_, event)] = detections(steps, marks_turns=False)
    reason = event.detection.reason
    assert "4 times" in reason
    assert reason.isprintable()
    assert len(reason) < 150
    assert "secret" not in reason
    assert event.detection.onset.step == 2
