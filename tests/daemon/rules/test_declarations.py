"""Every rule does what it declares, and what is generated from the declarations is current."""

import pytest

from tools.generate import generated, thresholds
from unstuck.for_clients import Session
from unstuck.rules import RULES, explain
from unstuck.rules.rule import Feed
from unstuck.settings.values import Config
from unstuck_protocol import Detected, Prompt, StreamEnd, ToolResult, TurnEnd

STREAMED = Feed.BLOCK | Feed.CYCLE | Feed.ECHO


def play(rule, example, **settings):
    """The turn at which each kind was first detected."""
    session = Session("", Config(settings))
    session.handle(Prompt("", "Look after the forest."), 0)
    streamed = bool(rule.inputs & STREAMED)
    found = {}
    for n in range(400 if streamed else 40):
        reports = example.turn(n)
        if rule.inputs & Feed.CALL:
            calls = [it for it in reports if isinstance(it, ToolResult)]
            said = reports[: reports.index(calls[0])]
            reports = [
                *said,
                *(it for call in reports[len(said) :] for it in (StreamEnd(""), call, TurnEnd(""))),
            ]
        for report in reports:
            for event in session.handle(report, 0):
                if isinstance(event, Detected) and (event.action == "notify") == (rule.evidence == "notice"):
                    found.setdefault(event.detection.kind, n)
        if found:
            break
    return found


@pytest.mark.parametrize("kind", RULES)
def test_a_rule_catches_its_example_and_leaves_its_twin(kind):
    rule = RULES[kind]
    assert list(play(rule, rule.catches)) == [kind]
    assert play(rule, rule.leaves) == {}


@pytest.mark.parametrize("kind", RULES)
def test_a_rule_can_be_switched_off(kind):
    assert kind not in play(RULES[kind], RULES[kind].catches, **{f"detect_{kind}": False})


@pytest.mark.parametrize(("kind", "other"), [("call_cycle", "same_error"), ("period", "circling")])
def test_a_rule_that_is_off_silences_no_other(kind, other):
    assert list(play(RULES[kind], RULES[kind].catches, **{f"detect_{kind}": False})) == [other]


@pytest.mark.parametrize("kind", RULES)
def test_the_explanation_names_every_threshold(kind):
    assert [it.name for it in thresholds(RULES[kind]) if f"{{{it.name}}}" not in RULES[kind].__doc__] == []
    assert "{" not in explain(kind)


def test_no_two_rules_of_a_family_share_a_rank():
    assert len({(rule.__base__, rule.rank) for rule in RULES.values()}) == len(RULES)


def test_what_is_generated_is_current():
    assert [path.name for path, text in generated().items() if path.read_text() != text] == [], (
        "run `make generate`"
    )
