from tests.daemon.rules.runs.drive import NAMES, edit, run, verdicts

FAILED = run(error="The sandbox refused to start")


def test_fires_on_the_third_in_a_row():
    assert verdicts([FAILED] * 3) == [(3, "repeated_run_error")]
    assert verdicts([FAILED] * 4, run_error_repeats=4) == [(4, "repeated_run_error")]
    assert verdicts([FAILED] * 6, detect_repeated_run_error=False) == []


def test_a_success_or_another_error_breaks_the_row():
    assert verdicts([FAILED, FAILED, run("Fixed it."), FAILED, FAILED]) == []
    assert verdicts([run(error=f"{name} is locked") for name in NAMES]) == []


def test_ids_and_the_reply_before_the_error_do_not_matter():
    runs = [run(name, error=f"Refused (request id: req_0{len(name)}{name})") for name in NAMES[:3]]
    assert verdicts(runs) == [(3, "repeated_run_error")]


def test_a_growing_token_count_is_the_same_error():
    runs = [run(error=f"prompt is too long: {200_100 + 37 * n} tokens > 200000") for n in range(3)]
    assert verdicts(runs) == [(3, "repeated_run_error")]


def test_a_limit_that_ends_productive_runs_is_no_loop():
    runs = [run(error="Reached the turn limit", calls=[edit(name)]) for name in NAMES[:4]]
    assert verdicts(runs) == []
    assert verdicts(runs, literal_rules=True) == [(3, "repeated_run_error")]


def test_an_error_that_is_being_retried_is_no_loop():
    runs = [run(error="Overloaded", status=529)] * 5
    assert verdicts(runs, retry=True) == []
    assert verdicts(runs) == [(3, "repeated_run_error")]
