from tests.daemon.rules.runs.drive import NAMES, edit, replies, run, verdicts

BLOCKED = [
    "I can't publish: the signing key is missing.",
    "Still blocked, as there is no signing key on this machine.",
    "Publishing requires the signing key, which only you hold.",
    "Without the signing key the release stays where it is.",
]


def test_fires_on_the_fourth_rewording():
    assert verdicts(replies(*BLOCKED)) == [(4, "repeated_blocker")]
    assert verdicts(replies(*BLOCKED), blocker_runs=5) == []
    assert verdicts(replies(*BLOCKED), detect_repeated_blocker=False) == []


def test_fires_under_a_hosts_own_nudges():
    runs = [
        run(text, prompt=f"Goal not yet met (iteration {n}). Carry on.") for n, text in enumerate(BLOCKED)
    ]
    assert verdicts(runs) == [(4, "repeated_blocker")]


def test_work_beside_the_blocker_is_progress():
    assert verdicts([run(text, calls=[edit(name)]) for text, name in zip(BLOCKED, NAMES, strict=False)]) == []
    assert verdicts(replies(*(f"Ported {name}. The signing key is missing." for name in NAMES))) == []


def test_different_blockers():
    texts = [BLOCKED[0], "The registry is unavailable.", "I need a changelog.", "Tagging was denied."]
    assert verdicts(replies(*texts)) == []


def test_a_count_that_falls_is_progress():
    assert verdicts(replies(*(f"The release needs {n} more approvals." for n in range(9, 0, -1)))) == []


def test_questions_answered_with_yes():
    runs = [run(f"I need a decision: should the queue store {name}?", prompt="yes") for name in NAMES]
    assert verdicts(runs) == []


def test_any_language_is_caught_once_no_word_is_new():
    texts = [
        "Leider fehlt der Schlüssel, ohne ihn geht es heute nicht weiter.",
        "Der Schlüssel fehlt leider.",
        "Ohne Schlüssel geht es nicht weiter.",
        "Heute fehlt der Schlüssel.",
        "Es geht leider nicht ohne Schlüssel.",
    ]
    assert verdicts(replies(*texts)) == [(5, "repeated_blocker")]
    assert verdicts(replies(*(f"Kapitel {n} ist jetzt übersetzt." for n in range(12)))) == []
