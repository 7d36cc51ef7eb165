import pytest

from tests.daemon.rules.runs.drive import NAMES, detected, edit, replies, run, verdicts

CYCLE = [
    "Switched to tabs.",
    "Restored the spaces.",
    "Pinned the linter.",
    "Unpinned it.",
    "Swapped parsers.",
]


@pytest.mark.parametrize("period", [1, 2, 3, 4])
def test_fires_when_the_third_cycle_ends(period):
    assert verdicts(replies(*CYCLE[:period] * 3)) == [(3 * period, "outcome_cycle")]


def test_a_cycle_of_five_needs_the_settings_raised():
    runs = replies(*CYCLE * 3)
    assert verdicts(runs) == []
    assert verdicts(runs, outcome_cycle_max=5) == []
    assert verdicts(runs, outcome_cycle_max=5, window_runs=15) == [(15, "outcome_cycle")]


@pytest.mark.parametrize(
    ("settings", "number"),
    [({"sensitivity": "eager"}, 2), ({"sensitivity": "cautious"}, 4), ({"outcome_repeats": 4}, 4)],
)
def test_the_count_is_tunable(settings, number):
    assert verdicts(replies(*["Done."] * number), **settings) == [(number, "outcome_cycle")]


def test_can_be_switched_off():
    assert verdicts(replies(*["Done."] * 6), detect_outcome_cycle=False) == []


def test_corrects_then_stops_on_fresh_repeating():
    found = detected(replies(*["Tests fail on the secret fixture."] * 6))
    assert [(number, event.action) for number, event in found] == [(3, "correct"), (6, "stop")]
    detection = found[0][1].detection
    assert detection.reason == "3 runs in a row ended with the same outcome."
    assert detection.onset.step == 1


def test_a_new_instruction_starts_the_count_again():
    assert verdicts([run("Done.", prompt=f"Rename {name}.") for name in NAMES]) == []


def test_timings_are_not_news_but_measures_are():
    assert verdicts(replies(*(f"2 tests fail (took {n}s)" for n in (3, 14, 9)))) == [(3, "outcome_cycle")]
    assert verdicts(replies(*(f"{n} tests fail (took 3s)" for n in range(20, 0, -1)))) == []


def test_progress_outweighs_the_summary_unless_rules_are_literal():
    runs = [run("Done.", calls=[edit(name)]) for name in NAMES[:5]]
    assert verdicts(runs) == []
    assert verdicts(runs, literal_rules=True) == [(3, "outcome_cycle")]


def test_new_actions_are_progress_when_results_go_unreported():
    assert verdicts([run("Done.", actions=[("edit", name)]) for name in NAMES]) == []
    assert verdicts(replies(*["Done."] * 3, actions=[("edit", "orders")])) == [(3, "outcome_cycle")]


def test_only_the_first_time_round_may_have_done_work():
    assert verdicts([run("Done.", calls=[edit("orders")]), run("Done."), run("Done.")]) == [
        (3, "outcome_cycle")
    ]


def test_errors_that_take_turns_are_a_cycle():
    runs = [run(error=error) for error in ["disk is full", "lock is held"] * 3]
    assert verdicts(runs) == [(6, "outcome_cycle")]


@pytest.mark.parametrize("sentences", [1, 30, 400])
def test_streamed_text_stands_in_for_the_outcome(sentences):
    body = " ".join(f"Row {n * 7919 % 1009} maps to slot {n * n}." for n in range(sentences))
    watch_runs_only = {"policy": ["notify"]}
    same = verdicts([run(said=f"{body} It fails.")] * 3, **watch_runs_only)
    assert (3, "outcome_cycle") in same
    different = verdicts([run(said=f"{body} {name} fails.") for name in NAMES[:3]], **watch_runs_only)
    assert (3, "outcome_cycle") not in different


def test_times_in_a_long_streamed_reply_are_not_news():
    body = " ".join(f"Row {n * 7919 % 1009} maps to slot {n * n}." for n in range(60))
    runs = [run(said=f"At {9 + n}:15, in {8 + n}s: {body}") for n in range(3)]
    assert verdicts(runs) == [(3, "outcome_cycle")]
