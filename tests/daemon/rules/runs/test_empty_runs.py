from tests.daemon.rules.runs.drive import NAMES, edit, replies, run, verdicts


def test_fires_on_the_third_in_a_row():
    assert verdicts(replies("", " \n", "...")) == [(3, "empty_runs")]
    assert verdicts(replies("", "", "Ported orders.", "", "")) == []


def test_settings():
    assert verdicts(replies("", ""), empty_runs=2) == [(2, "empty_runs")]
    assert verdicts(replies(*[""] * 6), detect_empty_runs=False) == []


def test_silent_work_is_not_empty():
    assert verdicts([run("", calls=[edit(name)]) for name in NAMES]) == []


def test_a_host_that_reports_no_text_tells_nothing():
    assert verdicts([run()] * 12) == []


def test_silence_counts_once_the_host_is_known_to_stream():
    assert verdicts([run(said="Ported orders."), run(), run(), run()]) == [(4, "empty_runs")]


def test_interrupted_runs_are_not_empty():
    assert verdicts(replies(*[""] * 6, interrupted=True)) == []
