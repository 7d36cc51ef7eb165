import pytest

from tests.daemon.rules.runs.drive import NAMES, run, verdicts


def runs_sharing(shared, count=4, **extra):
    """Runs of 20 actions, of which `shared` are the same in all."""
    return [
        run(f"Looked at {name}.", actions=[("read", [name * (n >= shared), n]) for n in range(20)], **extra)
        for name in NAMES[:count]
    ]


@pytest.mark.parametrize("shared", [17, 20])
def test_fires_at_85_percent_on_the_fourth_run(shared):
    assert verdicts(runs_sharing(shared)) == [(4, "repeated_actions")]


def test_80_percent_is_below_the_threshold():
    assert verdicts(runs_sharing(16, count=8)) == []
    assert verdicts(runs_sharing(16), action_overlap=0.8) == [(4, "repeated_actions")]


def test_settings():
    assert verdicts(runs_sharing(20, count=5), action_runs=5) == [(5, "repeated_actions")]
    assert verdicts(runs_sharing(20), detect_repeated_actions=False) == []


def test_the_run_that_the_instruction_started_does_not_count():
    first = runs_sharing(20, count=1, prompt="Review the handlers.")
    assert verdicts(first + runs_sharing(20, count=5)[1:]) == [(5, "repeated_actions")]


def test_the_same_call_with_fresh_results_is_progress():
    def tested(result):
        return [run(name, calls=[("bash", "pytest -x", result(name))]) for name in NAMES[:6]]

    assert verdicts(tested(lambda name: f"FAILED test_{name}: no route for {name}")) == []
    assert verdicts(tested(lambda name: "FAILED test_all: no route")) != []


def test_a_measure_in_the_outcome_is_progress():
    runs = [run(f"{n} tests still fail.", actions=[("bash", "make fix")]) for n in (9, 7, 4, 2)]
    assert verdicts(runs) == []
    assert verdicts(runs, literal_rules=True) == [(4, "repeated_actions")]


def test_runs_with_thousands_of_actions_are_compared_too():
    def runs(argument):
        return [run(name, actions=[("read", argument(name, n)) for n in range(2000)]) for name in NAMES[:4]]

    assert verdicts(runs(lambda name, n: n)) == [(4, "repeated_actions")]
    assert verdicts(runs(lambda name, n: [name, n] if n % 2 else n)) == []
