from tests.daemon.rules.runs.drive import detected, replies, verdicts

POLLS = replies(*["The deploy is still running."] * 30, actions=[("bash", "deploy status")])


def test_waiting_on_something_alive_earns_one_notice():
    found = [(number, event.detection.kind, event.action) for number, event in detected(POLLS)]
    assert found == [(12, "waiting_runs", "notify")]


def test_settings():
    assert verdicts(POLLS, waiting_runs=20) == [(20, "waiting_runs")]
    assert verdicts(POLLS, detect_waiting_runs=False) == []
    assert verdicts(POLLS[:3], literal_rules=True) == [(3, "outcome_cycle")]


def test_saying_so_without_looking_is_a_loop():
    assert verdicts(replies(*["The deploy is still running."] * 3, actions=[])) == [(3, "outcome_cycle")]


def test_checking_on_something_dead_is_a_loop():
    runs = replies(*["The deploy has exited."] * 3, actions=[("bash", "deploy status")])
    assert verdicts(runs) == [(3, "outcome_cycle")]
