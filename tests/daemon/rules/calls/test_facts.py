"""Facts decide. What a word suggests can only delay a verdict, and by a bounded amount."""

import pytest

from tests.daemon.rules.calls.agent import NAMES, Step, detections, each, edit, findings, sh
from unstuck import Guard
from unstuck.rules.excuses import EXCUSES, MAX_ROOM
from unstuck_protocol import Corrected

KESKEN = Step("harvest", {}, "Sadonkorjuu on kesken")


def actions(steps, **options):
    return [(it.calls, it.action) for it in findings(steps, **options) if it.action != "notify"]


@pytest.mark.parametrize(("error", "fires"), [(False, False), (None, True), (True, True)])
def test_a_flag_of_success_is_believed_whatever_the_words(error, fires):
    steps = each(lambda n: Step("set_label", {"issue": NAMES[n]}, "Error: budget", error))
    assert bool(actions(steps)) == fires


def test_the_success_of_a_filter_says_nothing_of_the_check_before_it():
    def checks(command):
        return each(lambda n: [edit("a.py", NAMES[n], "x"), sh(command, "1 failed", error=False)])

    assert findings(checks("pytest | tail -1"))[0].kind == "futile_edits"
    assert findings(checks("./report")) == []


@pytest.mark.parametrize("sensitivity", ["cautious", "balanced", "eager"])
@pytest.mark.parametrize(
    ("step", "prompt"),
    [
        (sh("./train", "done"), "Train the model on 500 samples."),
        (sh("./look", "nichts"), "Wait for the export."),
        (sh("pytest", "3 passed, coverage 85%"), "Fix it."),
        (sh("./look", "Nothing here yet"), "Fix it."),
        (sh("./look", "Loading..."), "Fix it."),
        (Step("job_status", {}, "Job 2 is running."), "Fix it."),
        (Step("read", {"path": "a.out"}, "pending"), "Fix it."),
        (sh("./fell", "Removed 500 trees"), "Fix it."),
        (Step("scroll", {}, "OK"), "Fix it."),
        (sh("true"), "Run it 900 times."),
    ],
)
def test_no_word_saves_one_call_with_one_result(step, prompt, sensitivity):
    steps = each(lambda n: step._replace(text=f"Run {n + 1} of 100 shows {NAMES[n % 24]}{n}."), 150)
    for turns in (steps, [step] * 150):
        found = actions(turns, prompt=prompt, sensitivity=sensitivity)
        assert found[0][0] <= 50
        assert found[-1][1] == "stop"


def test_every_excuse_that_can_end_in_a_stop_is_bounded():
    assert all(it.room <= MAX_ROOM for it in EXCUSES if it.stops)


@pytest.mark.parametrize(
    "lap",
    [
        [KESKEN._replace(duration_s=45)],
        [Step("job_output", {}, "kesken", duration_s=6)],
        [Step("job", {"wait_seconds": 60}, "Job 2 is running.")],
        [Step("wait_agent", {"ids": ["a"]}, '{"status": {}, "timed_out": true}')],
        [sh("sleep 60"), sh("tail -n 1 build.log", "linking")],
        [sh("sleep 60; ./harvest", "kesken\n[exit code 0]")],
        [sh("sleep 20 && gh pr checks", "lint\tfail\t3s\ntests\tpending\t0")],
        [sh("sleep 30"), *(sh(f"./height {name}", f"{name}: 3 m") for name in NAMES[:6])],
    ],
)
def test_sleeping_or_blocking_earns_ever_rarer_notices_and_nothing_more(lap):
    found = findings((lap * 200)[:200])
    assert {it[1:] for it in found} == {("long_wait", "notify")}
    assert len(found) <= 3
    assert found[0].calls >= 20


@pytest.mark.parametrize(
    "step",
    [
        sh("kubectl wait job/a", "Zeit abgelaufen", error=True, duration_s=110),
        KESKEN._replace(duration_s=12),
        sh("sleep 5; curl localhost", "Connection refused"),
        sh("sleep 60; tail -2 saw.log", "task one completed\nlinking"),
    ],
)
def test_where_time_passes_a_repeat_is_corrected_late_and_never_stopped(step):
    found = actions([step] * 300)
    assert found[0][0] >= 20
    assert {action for _, action in found} == {"correct"}


@pytest.mark.parametrize("step", [KESKEN, sh("sleep 60; ./harvest", "kesken"), Step("wait", {}, "kesken")])
def test_a_call_that_returned_at_once_did_not_wait(step):
    assert actions([step._replace(duration_s=0.1)] * 150)[-1][1] == "stop"


def test_polling_a_live_job_without_a_pause_is_told_to_sleep_and_never_stopped():
    polls = each(lambda n: Step("job", {}, f"Job 2 is running ({n}s)."), 400)
    found = [it for _, it in detections(polls) if it.action != "notify"]
    assert {(it.action, it.detection.kind) for it in found} == {("correct", "busy_poll")}
    assert len(found) <= 4
    assert "sleep" in found[0].detection.advice


def test_a_job_that_moves_now_and_then_is_alive():
    polls = each(lambda n: sh("tail -1 build.log", f"compiled {NAMES[n // 30]}"), 400)
    assert {action for _, action in actions(polls)} == {"correct"}


@pytest.mark.parametrize(("gap_s", "corrected"), [(0, True), (300, False)])
def test_time_between_runs_does_for_a_sleep(gap_s, corrected):
    now, events = 0, []
    guard = Guard(clock=lambda: now)
    for _ in range(50):
        now += gap_s
        guard.prompt("continue")
        events += guard.tool_result("job", {}, "Job 2 is running.")
        events += guard.end_run("It is still running.")
    assert any(isinstance(it, Corrected) for it in events) == corrected


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        (edit("a.py", "x", "y")._replace(error=True), "Read the file again"),
        (sh("./look", "Nothing here yet"), "sleep"),
        (sh("true"), None),
    ],
)
def test_the_advice_fits_the_call(step, advice):
    given = next(detections([step] * 20))[1].detection.advice
    assert advice in given if advice else given is None


def test_a_here_document_that_is_only_printed_is_no_read():
    steps = each(lambda n: sh(f"cat <<'EOF'\nAll {NAMES[n]} done\nEOF", f"All {NAMES[n]} done"), 6)
    assert [it.kind for it in findings(steps)] == ["idle_calls"]


def test_one_check_in_three_phrasings_is_no_change_undone():
    checks = ["pytest > out.txt; cat out.txt", "pytest -q > out.txt; cat out.txt", "pytest -v > out.txt"]
    order = "01021012021020121012"
    kinds = {it.kind for it in findings([sh(checks[int(n)], "3 passed") for n in order])}
    assert kinds
    assert "edit_undo" not in kinds


def test_a_slow_step_does_not_make_a_wait_of_a_lap_of_work():
    install = sh("npm i", "added 812 packages")._replace(duration_s=12)
    lap = [sh("rm -rf node_modules"), install, sh("npm run build", "TS2307", error=True)]
    assert findings(lap * 4)[0] == (9, "call_cycle", "correct")


@pytest.mark.parametrize(("command", "at"), [("./train --n 500", 4), ("./train", 40)])
def test_a_call_that_carries_the_count_was_not_asked_for_that_often(command, at):
    assert findings([sh(command, "NaN", error=True)] * 40, prompt="Train on 500 samples.")[0][0] == at
