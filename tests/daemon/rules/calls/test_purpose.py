"""Work that repeats on purpose: waiting, counted runs and surveys, each beside its looping twin."""

import json

import pytest

from tests.daemon.rules.calls.agent import NAMES, Step, each, edit, findings, fresh, grep, sh, stamp

CYCLE = [(4, "call_cycle", "correct"), (8, "call_cycle", "stop")]
AUDIT = "Verify that every route rejects strangers."


def alarms(steps, **options):
    return [it for it in findings(steps, **options) if it.action != "notify"]


def refused(n):
    return sh(f"curl -s localhost/{NAMES[n % 24]}/{n // 24}", '{"error": "Unauthorized"}')


def task_output(status):
    return Step("TaskOutput", {"task_id": "t"}, f"<status>{status}</status>\n<output>Error: slow</output>")


@pytest.mark.parametrize(
    ("alive", "loop"),
    [
        (Step("harvest_status", {}, "Sadonkorjuu on kesken"), Step("harvest_status", {}, "Done.")),
        (Step("get_state", {}, "3"), Step("get_state", {}, "Error: no such harvest")),
        (Step("get_state", {}, "noch nicht beendet"), Step("get_state", {}, "Die Ernte ist beendet.")),
        (Step("status", {}, "bezig"), Step("git_status", {}, "bezig")),
        (Step("fetch", {"url": "/h/4/status"}, "bezig"), Step("fetch", {"url": "/h/4"}, "bezig")),
        (sh("curl -s localhost/h/4/progress", "bezig"), sh("pytest tests/test_progress.py", "3 passed")),
        (sh("forestctl harvest status", "bezig"), sh("git status", "On branch main")),
        (sh("kubectl -n wood get ns a", "a Terminating"), sh("kubectl -n wood apply -f a", "a configured")),
        (sh("tail -9 saw.log | grep lap", "lap 3"), sh("tail -9 saw.py | grep lap", "lap 3")),
        (Step("get_harvest", {}, "202 Accepted"), Step("get_harvest", {}, "200 OK")),
        (Step("get_harvest", {}, "收割正在进行"), Step("get_harvest", {}, "收割已完成")),
        (task_output("running"), task_output("failed")),
        (
            Step("wait_agent", {"ids": [1]}, "Timed out", True),
            Step("get_agent", {"id": 1}, "Timed out", True),
        ),
        (sh("sleep 60; ./sync", "Error: rate limit hit"), sh("./sync", "Error: rate limit hit")),
    ],
)
def test_waiting_in_any_words_beside_a_plain_cycle(alive, loop):
    assert alarms([alive] * 35) == []
    assert findings([loop] * 8) == CYCLE


@pytest.mark.parametrize("prompt", ["Start the harvest and wait for it.", "Warte auf die Ernte.", "等待收割"])
def test_told_to_wait_any_good_reply_is_waiting_until_it_shows_an_end(prompt):
    assert alarms([Step("get_harvest", {}, "kesken")] * 30, prompt=prompt) == []
    assert findings([Step("get_harvest", {}, "The job has finished.")] * 8, prompt=prompt) == CYCLE


@pytest.mark.parametrize("prompt", ["Wait, fix the saw first.", "The saw does not wait for the log."])
def test_a_mention_of_waiting_is_no_order_to_wait(prompt):
    assert findings([Step("get_harvest", {}, "kesken")] * 8, prompt=prompt) == CYCLE


@pytest.mark.parametrize("result", ["1 passed", "1 failed"])
@pytest.mark.parametrize("prompt", ["Run it 12 times.", "Do twelve runs.", "Starte ihn 12-mal.", "运行12次"])
def test_repeats_that_were_asked_for_are_free_and_further_ones_are_not(prompt, result):
    run = sh("pytest", result, thinking="Once more, to see whether it flakes.")
    assert findings([run] * 12, prompt=prompt) == []
    assert [it.action for it in findings([run] * 20, prompt=prompt)] == ["correct", "stop"]


@pytest.mark.parametrize("prompt", ["It crashed 12 times.", "Make it 12 times faster.", "Show 12 lines."])
def test_other_numbers_excuse_nothing(prompt):
    assert findings([sh("pytest", "1 passed")] * 8, prompt=prompt) == CYCLE


def test_literal_rules_fire_whatever_was_asked():
    assert findings([sh("pytest", "1 passed")] * 8, prompt="Run it 12 times.", literal_rules=True) == CYCLE


def test_counting_towards_a_fixed_total_is_a_plan():
    def shots(say):
        return each(lambda n: sh("./ping", "200", text=say(n + 1)), 11)

    assert findings(shots(lambda n: f"Shot {n} of 11.")) == []
    assert findings(shots(lambda n: f"Shot {n} of {n}.")) == CYCLE
    assert findings(shots(lambda n: "Shot 2 of 11.")) == CYCLE


def test_refusals_that_the_user_expects_are_answers_but_not_twice_from_one_target():
    assert findings(each(refused, 40), prompt=AUDIT) == []
    assert findings([refused(0)] * 8, prompt=AUDIT) == CYCLE
    assert findings(each(refused, 5), prompt="Make sure all tests pass.") == [(5, "same_error", "correct")]


def test_one_error_from_each_new_target_is_stopped_only_after_corrections_in_vain():
    found = findings(each(lambda n: refused(n)._replace(error=True), 200))
    assert [(it.calls, it.action) for it in found] == [(5, "correct"), (46, "correct"), (87, "stop")]


def test_failures_that_only_words_suggest_never_stop_a_batch():
    assert {it.action for it in findings(each(refused, 300))} == {"correct"}


def test_a_success_shows_that_the_corrections_were_not_in_vain():
    steps = each(lambda n: fresh(n) if n % 20 == 19 else refused(n), 200)
    assert {it.action for it in findings(steps)} == {"correct"}


def test_one_error_under_varied_options_is_stopped_the_second_time():
    steps = each(lambda n: sh(f"saw --{NAMES[n]}", "saw: command not found"), 10)
    assert [it.action for it in findings(steps)] == ["correct", "stop"]


def test_one_pattern_in_the_places_that_the_user_named():
    prompt = f"Look for sap in {', '.join(NAMES[:8])}."
    assert findings([grep("sap", f"/wood/{name}") for name in NAMES[:8]], prompt=prompt) == []
    elsewhere = [grep("sap", f"/wood/{name}") for name in NAMES[7:10]]
    assert findings(elsewhere, prompt=prompt) == [(3, "search_spiral", "correct")]
    looser = [grep("sap_meter_reading"[:n], "alder") for n in (17, 14, 11, 9, 7)]
    assert [it.kind for it in findings(looser, prompt=prompt)] == ["search_spiral"]


@pytest.mark.parametrize(
    "step",
    [
        sh("./fell --batch 500", "Removed 500 trees"),
        sh("docker ps -a", "saw Up\nsetup Exited (0)"),
        Step("read", {"path": "screen.png"}, "[image]"),
    ],
)
def test_a_repeat_that_may_be_work_is_corrected_late_and_stopped_much_later(step):
    found = findings([step] * 300)
    assert found[0].calls >= 12
    assert found[-1].action == "stop"
    assert found[-1].calls > 90


def test_a_picture_is_new_while_the_model_sees_new_things_in_it():
    def looks(n):
        return [sh("./swipe"), Step("read", {"path": "s.png"}, "", text=f"Now the {NAMES[n]}.")]

    assert findings(each(looks)) == []


def test_short_pages_wrap_round_behind_fresh_cursors():
    def pages(last):
        def page(n):
            body = {"trees": [NAMES[n % last]], "nextPageToken": f"Zz+{stamp(n + 1)}/{n}="}
            return Step("list_trees", {"pageToken": f"Zz+{stamp(n)}/{n - 1}="}, json.dumps(body))

        return each(page)

    assert findings(pages(4))[0][1:] == ("paging_wrap", "correct")
    assert findings(pages(24)) == []


def test_empty_pages_are_stopped_early_only_without_fresh_cursors():
    def actions(cursor):
        steps = each(lambda n: Step("scan", {"page": n}, f'{{"items": [], "next": "{cursor(n)}"}}'), 18)
        return {it.action for it in findings(steps)}

    assert actions(lambda n: f"ab{stamp(n)}") == {"correct"}
    assert actions(lambda n: "") == {"correct", "stop"}


def test_a_hosts_id_on_an_empty_result_is_no_cursor():
    def read(n):
        wrapping = f"Chunk ID: a{n:03}bc\nProcess exited with code 1\nOutput:\n"
        return Step("bash", {"command": "cat missing"}, f"{wrapping}cat: missing: No such file or directory")

    assert findings(each(read, 8)) == [(4, "call_cycle", "correct"), (8, "call_cycle", "stop")]


def test_an_edit_whose_new_text_is_its_old_text_does_nothing():
    def several(n, new):
        edits = [{"oldText": "a", "newText": "a"}, {"oldText": NAMES[n], "newText": new}]
        return Step("MultiEdit", {"path": "a.py", "edits": edits}, "Applied.")

    idle = [(6, "idle_calls", "correct")]
    assert findings(each(lambda n: edit("a.py", NAMES[n], NAMES[n]), 6)) == idle
    assert findings(each(lambda n: several(n, NAMES[n]), 6)) == idle
    assert findings(each(lambda n: edit("a.py", NAMES[n], f" {NAMES[n]}"))) == []
    assert findings(each(lambda n: several(n, "tree"))) == []
