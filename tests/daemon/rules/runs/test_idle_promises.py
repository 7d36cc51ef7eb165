import pytest

from tests.daemon.rules.runs.drive import NAMES, edit, replies, run, verdicts

PROMISES = [
    "I'll fix the parser now.",
    "Understood. Let me go ahead and patch it.",
    "Starting on the parser!",
]


def test_fires_on_the_third_promise_with_no_call():
    assert verdicts(replies(*PROMISES, actions=[])) == [(3, "idle_promises")]
    assert verdicts(replies(*PROMISES, actions=[]), promise_runs=4) == []
    assert verdicts(replies(*PROMISES, actions=[]), detect_idle_promises=False) == []


def test_promises_that_are_kept():
    assert (
        verdicts([run(text, calls=[edit(name)]) for text, name in zip(PROMISES, NAMES, strict=False)]) == []
    )


def test_where_calls_go_unreported_only_one_promise_repeated_counts():
    assert verdicts(replies(*PROMISES)) == [(3, "idle_promises")]
    assert verdicts(replies(*(f"Next I'll port {name}." for name in NAMES))) == []


@pytest.mark.parametrize(
    "template",
    [
        "Translated the {} page. I'll do the next one.",
        "Here is the {} slogan: pay less, smile more. I'll write another.",
        "I'll take {} next. Is that right?",
        "{} look fine. Let me know what you think.",
    ],
)
def test_replies_that_deliver_or_ask(template):
    assert verdicts(replies(*map(template.format, NAMES), actions=[])) == []
