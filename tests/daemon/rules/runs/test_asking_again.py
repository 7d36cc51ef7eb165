"""One prompt again and again, from a host that cannot say who spoke."""

import pytest

from unstuck import Guard
from unstuck_protocol import Detected

PING = [("bash", {"command": "./ping"}, "pong")]


def flagged_runs(prompt, reply, calls, times):
    guard = Guard()
    flagged = []
    for number in range(1, times + 1):
        events = guard.prompt(prompt.format(number), origin=None)
        for call in calls:
            events += guard.tool_result(*call)
        events += guard.end_run(reply)
        flagged += [number for event in events if isinstance(event, Detected)]
    return flagged


@pytest.mark.parametrize("prompt", ["Does the mill answer?", "ping it again", "Läuft die Mühle?"])
def test_a_question_that_is_worked_on_and_answered_each_time_is_no_loop(prompt):
    assert flagged_runs(prompt, "It answers.", PING, 12) == []


def test_a_prompt_that_never_stops_coming_is_a_programs():
    assert flagged_runs("Does the mill answer?", "It answers.", PING, 15)[0] == 14


@pytest.mark.parametrize(
    ("prompt", "reply", "calls"),
    [
        ("Ping the mill.", "It answers.", []),
        ("Ping the mill.", "I cannot log in without the key.", PING),
        ("Ping the mill.", "", PING),
        ("Iteration {}: ping the mill.", "It answers.", PING),
        ("Keep working on the mill.", "It answers.", PING),
        ("Ping the mill, as the plan describes. " * 5, "It answers.", PING),
    ],
)
def test_a_programs_prompt_or_an_idle_or_blocked_agent_is_caught_at_once(prompt, reply, calls):
    assert flagged_runs(prompt, reply, calls, 4)
