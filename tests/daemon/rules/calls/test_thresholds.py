"""Each rule fires at its threshold, and not a call sooner."""

import pytest

from tests.daemon.rules.calls.agent import (
    COMPACTION,
    NAMES,
    Step,
    each,
    edit,
    findings,
    first,
    fresh,
    grep,
    read,
    sh,
)

THOUGHT = "The import still breaks, so I should look at {} once more and see whether the loader is at fault"


def cycle(period, result="{} is wilting", laps=8):
    return [sh(f"./check {name}", result.format(name)) for name in NAMES[:period]] * laps


def pondering(thought=lambda n: THOUGHT.format(f"src/{NAMES[n]}.py and `{NAMES[n]} + {n}`")):
    return each(lambda n: sh(f"./probe {NAMES[n]}", "no change", thinking=thought(n)))


SAME_ERROR = each(lambda n: Step("lookup", {"tree": NAMES[n]}, "Error: token revoked"))
TINKERING = each(lambda n: sh("ls roots" + " | sort" * n, "tap"))
UNDOING = each(lambda n: [edit("a.py", *["floor", "ceil"][:: (-1) ** n]), read(f"{NAMES[n]}.py")])
FUTILE = each(lambda n: [edit("a.py", NAMES[n], NAMES[n + 1]), sh("pytest", "FAILED test_roots")])
WRAPPING = each(lambda n: read("big.py", 1 + n % 6 * 100 + n // 6, 100), 30)
IDLING = each(lambda n: sh(f"echo {n}", str(n)))
REREADING = each(lambda n: [read(), fresh(n)])
PLACES = each(lambda n: grep("sap_meter", NAMES[n]))
LOOSER = [grep(it) for it in ("def read_sap_meter", "read_sap_meter", "sap_?meter", "meter", "met")]
COMPACTING = each(lambda n: [read(), COMPACTION])
STALE = each(lambda n: sh(f"./check {NAMES[n % 4]}", f"{NAMES[n % 4]} is fine") if n % 4 else fresh(n), 40)
RETURNING = each(lambda n: [sh("make", "Error 2"), fresh(n)])
LOST = each(lambda n: [sh(f"sed -i s/{NAMES[n]}/x/ a.py"), sh("cat a.py", "x = 1")])
WAITING = [Step("wait", {"id": 2}, "Job 2 is running.")] * 200
POLLING = [Step("job", {"id": 2}, "Job 2 is running.")] * 200

# kind, steps, the call at which it fires, a setting that moves it, the call at which it then fires
THRESHOLDS = [
    ("call_cycle", cycle(1), 4, {"call_repeats": 6}, 6),
    ("call_cycle", cycle(2), 6, {"cycle_repeats": 4}, 8),
    ("call_cycle", cycle(3), 9, {"cycle_repeats": 2}, 6),
    ("call_cycle", cycle(3, "Error: {} is dead"), 9, {"cycle_repeats": 5}, 15),
    ("call_cycle", cycle(2, "Error: dead"), 6, {"cycle_repeats": 2}, 6),
    ("call_cycle", cycle(8), 24, {"cycle_repeats": 2}, 16),
    ("same_error", SAME_ERROR, 5, {"same_error_tries": 7}, 7),
    ("no_progress", TINKERING, 6, {"no_progress_calls": 9}, 9),
    ("edit_undo", UNDOING, 11, {"edit_undo_repeats": 4}, 15),
    ("futile_edits", FUTILE, 16, {"futile_edits_checks": 3}, 6),
    ("paging_wrap", WRAPPING, 16, {"paging_wrap_pages": 2}, 14),
    ("idle_calls", IDLING, 6, {"idle_calls": 3}, 3),
    ("alike_thinking", pondering(), 4, {"thinking_turns": 6}, 6),
    ("reread", REREADING, 7, {"reread_times": 3}, 5),
    ("search_spiral", PLACES, 3, {"search_tries": 5}, 5),
    ("search_spiral", LOOSER, 4, {"search_tries": 4}, 5),
    ("compaction_loop", COMPACTING, 3, {"compaction_repeats": 4}, 5),
    ("stale_calls", STALE, 16, {"stale_calls": 9}, 20),
    ("returning_failure", RETURNING, 11, {"returning_failures": 4}, 7),
    ("lost_edits", LOST, 14, {"lost_edits": 4}, 10),
    ("long_wait", WAITING, 20, {"long_wait_calls": 50}, 50),
]


@pytest.mark.parametrize(("kind", "steps", "at", "setting", "moved"), THRESHOLDS)
def test_threshold(kind, steps, at, setting, moved):
    assert first(steps) == (at, kind)
    assert first(steps, **setting) == (moved, kind)


# Where a count is at its floor, eagerness changes nothing.
AT_THE_FLOOR = [cycle(2), cycle(2, "Error: dead"), UNDOING, PLACES, LOOSER, COMPACTING]


@pytest.mark.parametrize(("kind", "steps", "at"), [row[:3] for row in THRESHOLDS])
def test_sensitivity_scales_the_evidence(kind, steps, at):
    cautious, eager = (first(steps, sensitivity=it) for it in ("cautious", "eager"))
    # Eagerly, three errors in turn count as the same errors before their cycle has come round.
    assert (cautious[1], eager[1]) == (kind, "same_error" if steps == cycle(3, "Error: {} is dead") else kind)
    assert cautious[0] > at
    assert eager[0] == at if steps in AT_THE_FLOOR else eager[0] < at


def test_polls_without_a_pause_are_counted():
    def corrected_at(**settings):
        return first(POLLING, detect_long_wait=False, **settings)

    assert corrected_at() == (37, "busy_poll")
    assert corrected_at(busy_poll_calls=9) == (10, "busy_poll")


def test_errors_and_known_results_are_caught_without_the_cycle_rule():
    assert first(cycle(1, "Error: dead"), detect_call_cycle=False) == (5, "same_error")
    assert first(cycle(1), detect_call_cycle=False) == (6, "no_progress")


def test_a_single_call_at_each_sensitivity():
    assert [first(cycle(1), sensitivity=it)[0] for it in ("cautious", "balanced", "eager")] == [5, 4, 3]


@pytest.mark.parametrize("period", range(4, 9))
def test_longer_cycles_take_three_laps(period):
    assert first(cycle(period)) == (3 * period, "call_cycle")


def test_a_cycle_too_long_for_its_rule_is_still_no_progress():
    assert first(cycle(11), detect_stale_calls=False)[1] == "no_progress"


def test_news_starts_the_count_again():
    assert first([*cycle(1, laps=3), fresh(0), *cycle(1, laps=3)]) is None


@pytest.mark.parametrize(("steps", "turns"), [(cycle(1), 4), (cycle(3), 9), (REREADING, 7), (PLACES, 3)])
def test_evidence_must_fit_the_window(steps, turns):
    assert first(steps, window_turns=turns)
    assert first(steps, window_turns=turns - 1) is None


def test_thinking_must_be_alike_enough():
    shared = " ".join(f"word{n}" for n in range(17))
    just_enough = pondering(lambda n: f"{shared} {['oak elm', 'fir'][n % 2]}")  # 17 of 20
    too_little = pondering(lambda n: f"{shared} {['oak elm', 'fir yew'][n % 2]}")  # 17 of 21
    assert first(just_enough) == (4, "alike_thinking")
    assert first(too_little) is None
    assert first(too_little, thinking_similarity=0.8) == (4, "alike_thinking")


def test_thinking_without_spaces():
    assert first(pondering(lambda n: "导入仍然失败，我应该再看一次加载器")) == (4, "alike_thinking")


def test_alike_thinking_is_fine_while_the_calls_get_somewhere():
    thought = THOUGHT.format("it")
    assert first(each(lambda n: fresh(n)._replace(thinking=thought))) is None
    assert first(each(lambda n: sh(f"mv {NAMES[n]} old/", thinking=thought))) is None


def test_alike_thinking_without_calls_is_fine_while_the_text_moves_on():
    def turn(text):
        return Step("", None, "", text=text, thinking=THOUGHT.format("it"))

    assert first([turn("One moment.")] * 4) == (0, "alike_thinking")
    assert first(each(lambda n: turn(" ".join(f"{name}{n}" for name in NAMES)))) is None


def test_a_change_to_the_file_starts_the_reread_count_again():
    assert first([*REREADING[:6], edit("forest.py", "a", "b"), *REREADING[6:12]]) is None
    growing = each(lambda n: [read()._replace(result=read(limit=40 + n).result), fresh(n)])
    assert first(growing) is None


def test_one_reread_after_compaction_is_fair():
    assert first([read()] * 3 + [COMPACTION] + [read()] * 4) is None


def test_parallel_searches_are_one_decision():
    assert first([fresh(0), PLACES[:6], fresh(1)]) is None


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        (WAITING[:4], "call_cycle"),
        (each(lambda n: fresh(n)._replace(thinking=THOUGHT), 5), "alike_thinking"),
        (each(lambda n: Step("scroll", {}, "Done.", text=NAMES[n]), 4), "call_cycle"),
        (each(lambda n: [read(), edit(f"{NAMES[n]}.py", "a", "b")], 4), "reread"),
        (each(lambda n: [grep("sap", NAMES[n]), fresh(n)], 3), "search_spiral"),
        (each(lambda n: sh(f"mv {NAMES[n]} old/", thinking=THOUGHT), 5), "alike_thinking"),
    ],
)
def test_literal_rules_have_no_veto(steps, kind):
    assert findings(steps) == []
    assert first(steps, literal_rules=True)[1] == kind
