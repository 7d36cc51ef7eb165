"""Retries, rounds and backstops, on a fake clock."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.clients.run.fake_launcher import HANG, Run
from tests.clients.streams.records import WRITERS, Claude, Gemini
from unstuck_clients.routes.run.launcher import Exited, Output
from unstuck_clients.routes.run.supervisor import RETRY_MESSAGE

SCRIPT = ["./agent.sh"]
OVERLOADED = "API Error: 529 Overloaded"
QUOTA = "You have hit your usage limit. Try again in 3h."


def failing(error, writer=Claude):
    return [*writer().start(), *writer().fail(error), Exited(1)]


def answering(text="Done.", writer=Claude):
    return writer().start() + writer().answer(text)


def complaining(text):
    return [Output(text.encode(), stderr=True), Exited(1)]


@pytest.mark.parametrize("writer", WRITERS)
def test_passing_errors_are_resumed_with_backoff(writer):
    host = writer()
    midway = host.start() + host.call("make", "Built") + host.fail(OVERLOADED)
    run = Run(host.argv, midway, *[failing(OVERLOADED, writer)] * 5, answering(writer=writer))
    assert (run.status, run.types) == (0, ["retry"] * 6)
    assert run.starts == [0, 2, 6, 14, 30, 60, 90]
    assert {launch.argv[-1] for launch in run.launches[1:]} == {RETRY_MESSAGE}


def test_a_prompt_that_got_no_answer_is_not_lost():
    failure, answer = failing(OVERLOADED, Gemini), answering(writer=Gemini)
    run = Run(Gemini.argv, failure, answer, failure, answer, every_s=60, settings={"rounds_max": 2})
    assert [launch.argv[-1] for launch in run.launches] == ["Fix it"] * 2 + ["[loop, round 2] Fix it"] * 2


def test_retries_end_after_two_hours_with_the_commands_status():
    run = Run(Claude.argv, failing(OVERLOADED))
    assert (run.status, run.types[-1]) == (1, "gave-up")
    assert 7170 <= run.launcher.time <= 7200


def test_a_quota_is_waited_for():
    assert Run(Claude.argv, failing(QUOTA), answering()).starts == [0, 3 * 3600]


@pytest.mark.parametrize(
    ("command", "settings"),
    [
        (failing("API Error: 401 invalid x-api-key"), {}),
        (failing(OVERLOADED), {"retry": False}),
        ([*Claude().start(), Claude().record("result", subtype="error_max_turns"), Exited(1)], {}),
        ([*Claude().start(), *complaining("Segmentation fault")], {}),
        ([*answering("The log says API Error: 529"), Exited(1)], {}),
    ],
)
def test_other_failures_are_not_retried(command, settings):
    run = Run(Claude.argv, command, settings=settings, restart=True)
    assert (run.status, len(run.launches)) == (1, 1)


@pytest.mark.parametrize("command", [failing(OVERLOADED), complaining(OVERLOADED)])
def test_a_command_is_started_over_only_on_request(command):
    run = Run(SCRIPT, command, [])
    assert (run.status, len(run.launches)) == (1, 1)
    assert "--restart" in run.events[0].reason
    run = Run(SCRIPT, command, [], restart=True)
    assert (run.status, [launch.argv for launch in run.launches]) == (0, [SCRIPT, SCRIPT])


@pytest.mark.parametrize(
    ("text", "retried"),
    [
        ("openai.RateLimitError: Error code: 429", True),
        ("Error: 503 Service Unavailable\n    at send (a.js:1)\n    at b\n    at c\n    at d\n", True),
        ("anthropic.APIConnectionError: Connection error.", True),
        ("Error: the model is overloaded", True),
        ("Error: overloaded", True),
        ("", False),
        ("make: *** [all] Error 2", False),
        ("error: call of overloaded 'f(int)' is ambiguous", False),
        ("psql: connection refused", False),
        ("FAILED test_api.py - APIError: status 503\n1 failed in 2s", False),
        ("API Error: 529\nRecovered.\nBuilding.\nLinking.\nNo space left on device", False),
    ],
)
def test_an_ordinary_failure_is_not_a_providers_error(text, retried):
    assert len(Run(SCRIPT, complaining(text), [], restart=True).launches) == 1 + retried


def test_the_user_can_name_a_passing_error():
    run = Run(
        SCRIPT, complaining("GPU busy"), [], restart=True, settings={"transient_patterns": ("gpu busy",)}
    )
    assert run.status == 0


def test_rounds_resume_after_each_pause_and_announce_it():
    rounds = [[10, *answering(f"CI at {percent}%")] for percent in (10, 40, 70)]
    run = Run(Claude.argv, *rounds, every_s=300, settings={"rounds_max": 3})
    assert (run.status, run.starts) == (0, [0, 310, 620])
    assert [launch.argv[-1] for launch in run.launches[1:]] == [f"[loop, round {n}] Fix it" for n in (2, 3)]
    assert run.types == ["round", "notice", "round", "notice", "round", "rounds-stopped"]


def test_rounds_that_say_the_same_slow_down_or_stop():
    same = [b"The deployment is still running."]
    assert Run(SCRIPT, same, every_s=60, settings={"rounds_max": 4}).starts == [0, 60, 180, 420]
    run = Run(SCRIPT, same, every_s=60, settings={"unattended": False})
    assert (run.status, run.starts, run.events[-1].cause) == (0, [0, 60], "same")


@pytest.mark.parametrize("argv", [Claude.argv, SCRIPT])
def test_rounds_that_poll_alike_are_not_a_loop(argv):
    host = Claude()
    poll = host.start() + host.call("git status", "nothing to commit") + host.answer("Nothing new.")
    run = Run(argv, poll, every_s=60, settings={"rounds_max": 20})
    assert (run.status, len(run.launches), "detected" in run.types) == (0, 20, False)


@pytest.mark.parametrize(
    "failure", [failing("API Error: 401 invalid x-api-key"), complaining("No such file")]
)
def test_a_lasting_failure_ends_the_rounds(failure):
    run = Run(Claude.argv, answering(), failure, every_s=60)
    assert (run.status, len(run.launches), run.events[-1].cause) == (1, 2, "error")


def test_a_round_goes_on_after_its_retry_and_its_correction():
    host = Claude()
    looping = [*host.start(), *host.same_calls(30), HANG]
    run = Run(host.argv, failing(OVERLOADED), looping, answering(), every_s=60, settings={"rounds_max": 2})
    assert (run.status, len(run.launches)) == (0, 4)
    assert run.launches[3].argv[-1] == "[loop, round 2] Fix it"


def test_max_time_ends_a_busy_command():
    run = Run(SCRIPT, [1, b"."] * 100, max_time_s=30.5)
    assert (run.status, run.rule, run.launcher.time) == (3, "max_time", 30.5)


def test_idle_timeout_counts_from_the_last_output_on_either_stream():
    run = Run(SCRIPT, [9, b"a", 9, Output(b"b", stderr=True), HANG], idle_timeout_s=10)
    assert (run.status, run.rule, run.launcher.time) == (3, "idle_timeout", 28)


@pytest.mark.parametrize(("limit", "status"), [(3, 0), (2, 3)])
def test_max_steps_holds_even_with_the_guard_off(limit, status):
    host = Claude()
    steps = host.start() + host.call("ls", "a") + host.answer()
    assert Run(host.argv, steps, max_steps=limit, settings={"enabled": False}).status == status


@pytest.mark.parametrize(
    ("command", "options", "rule"),
    [
        (failing(QUOTA), {"max_time_s": 3600}, "max_time"),
        (failing(QUOTA), {"idle_timeout_s": 600}, "idle_timeout"),
        (failing(OVERLOADED), {"max_steps": 3}, "max_steps"),
        (answering(), {"every_s": 900, "max_time_s": 1000, "idle_timeout_s": 60}, "max_time"),
    ],
)
def test_backstops_bound_the_waits(command, options, rule):
    run = Run(Claude.argv, command, **options)
    assert (run.status, run.rule) == (3, rule)
    assert run.launcher.time <= 900


def test_a_signal_ends_a_wait():
    run = Run(Claude.argv, failing(QUOTA), signal_at=100)
    assert (run.status, run.launcher.time, len(run.launches)) == (130, 100, 1)


COMMANDS = [
    [*Claude().start(), *Claude().same_calls(12), HANG],
    [5, *failing(OVERLOADED)],
    [5, *answering()],
    [5, *Claude().start(), *Claude().same_calls(4), *Claude().fail(OVERLOADED), Exited(1)],
    [b"text", HANG],
]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(COMMANDS), min_size=1, max_size=6), st.booleans(), st.integers(1, 600))
def test_nothing_follows_a_stop_a_signal_or_the_time_limit(commands, rounds, signal_at):
    run = Run(Claude.argv, *commands, every_s=20 if rounds else None, max_time_s=300, signal_at=signal_at)
    assert run.launcher.time <= min(300, signal_at)
    assert "stopped" not in run.types[:-1]
    assert (run.status == 3) == (run.types[-1:] == ["stopped"])
    reasons = sum(kind in ("retry", "corrected", "round") for kind in run.types)
    assert len(run.launches) <= reasons + (not rounds)
