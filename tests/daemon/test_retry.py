import time
from datetime import datetime

import pytest

from tests.support import Clock, types
from unstuck import Guard, classify_error

QUOTA = "You have hit your usage limit. Try again in 5 hours 30 minutes."


def make(**settings):
    clock = Clock()
    guard = Guard(**{"retry": True, "retry_jitter": 0, **settings}, clock=clock)
    guard.prompt("Deploy the shop.")
    return guard, clock


def fail_until_given_up(guard, clock, error="Overloaded"):
    delays = []
    while types(events := guard.end_run(error=error)) == ["retry"]:
        assert events[0].attempt == len(delays) + 1
        delays.append(events[0].delay_s)
        clock.now += delays[-1]
        guard.prompt("Deploy the shop.", origin="user")
    return delays, events


def test_backoff_doubles_to_its_cap_for_sixteen_failures_and_is_no_loop():
    guard, clock = make()
    delays, (gave_up,) = fail_until_given_up(guard, clock)
    assert delays == [2, 4, 8, 16] + [30] * 12
    assert (gave_up.error_class, gave_up.attempt) == ("transient", 17)
    assert (guard.status().epoch, guard.status().corrections) == (1, 0)


def test_backoff_follows_its_settings():
    assert fail_until_given_up(*make(retry_base_s=1, retry_cap_s=3, retry_max_failures=4))[0] == [1, 2, 3, 3]


def test_jitter_spreads_the_delays_under_the_cap_and_replays_alike():
    delays = fail_until_given_up(*make(retry_jitter=None))[0]
    assert len(set(delays[4:])) > 6
    assert all(24 <= delay <= 30 for delay in delays[4:])
    assert delays == fail_until_given_up(*make(retry_jitter=None))[0]


@pytest.mark.parametrize(("wait", "delay_s"), [("1m3s", 63), ("5s", 5), ("850ms", 2), ("0s", 2)])
def test_a_stated_wait_is_honoured_and_never_makes_a_hot_loop(wait, delay_s):
    assert make()[0].end_run(error=f"Rate limit reached, try again in {wait}.")[0].delay_s == delay_s


@pytest.mark.parametrize(
    "succeed", [lambda guard: guard.end_run("Done."), lambda guard: guard.tool_result("ls", {}, "shop")]
)
def test_a_success_resets_the_count(succeed):
    guard, _ = make()
    assert [guard.end_run(status=503)[0].attempt for _ in range(3)] == [1, 2, 3]
    succeed(guard)
    assert guard.end_run(status=503)[0].attempt == 1


def test_a_permanent_error_is_not_retried():
    (gave_up,) = make()[0].end_run(error="Incorrect API key provided.", status=401)
    assert (types([gave_up]), gave_up.error_class) == (["gave-up"], "auth")


def test_a_quota_gives_up_with_its_reset_time():
    (gave_up,) = make()[0].end_run(error=QUOTA)
    assert (types([gave_up]), gave_up.error_class, gave_up.delay_s) == (["gave-up"], "quota", 19_800)
    assert "5h 30m" in gave_up.reason


def test_a_reset_given_as_a_date_becomes_a_wait():
    guard, clock = make()
    clock.now = 1_798_761_600 - 7200
    error = "You have reached your usage limits. You will regain access on 2027-01-01 at 00:00 UTC."
    assert guard.end_run(error=error)[0].delay_s == 7200


@pytest.mark.parametrize("setting", ["wait_for_quota", "unattended"])
def test_a_quota_is_waited_for_on_request_if_its_reset_is_known(setting):
    guard, clock = make(**{setting: True})
    (retry,) = guard.end_run(error=QUOTA)
    assert (types([retry]), retry.delay_s) == (["retry"], 19_800)
    clock.now += retry.delay_s
    assert types(guard.end_run(error="Overloaded")) == ["retry"]
    assert types(guard.end_run(error="Rate limit exceeded: requests per day.")) == ["gave-up"]


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


def test_a_local_reset_is_waited_for_across_a_change_of_the_clocks(in_new_york):
    guard, clock = make(unattended=True)
    clock.now = datetime.fromisoformat("2027-03-13T23:00-05:00").timestamp()
    error = "You’ve hit your usage limit. Purchase more credits or try again at 5:00 AM."
    (retry,) = guard.end_run(error=error)
    assert (types([retry]), retry.error_class, retry.delay_s) == (["retry"], "quota", 5 * 3600)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Retry-After: Fri, 01 Jan 2027 00:01:30 GMT", ("transient", 90)),
        ("Retry-After: Fri, 01 Jan 2027 03:00:00 GMT", ("quota", 10_800)),
        ("Retry-After: Thu, 31 Dec 2026 23:00:00 GMT", ("transient", 2)),
        ("retry-after-ms: 4500", ("transient", 4.5)),
        ("x-ratelimit-reset: 1798771600", ("transient", 2)),
    ],
)
def test_a_header_sets_the_wait(header, expected):
    guard, clock = make(unattended=True)
    clock.now = 1_798_761_600
    (retry,) = guard.end_run(error=f"Too many requests\n{header}", status=429)
    assert (retry.error_class, retry.delay_s) == expected


def test_a_refusal_of_unknown_wording_is_retried_three_times_even_after_other_errors():
    guard, _ = make(unattended=True)
    assert types(guard.end_run(status=503) + guard.end_run(status=503)) == ["retry"] * 2
    assert [types(guard.end_run(error="No.", status=400))[0] for _ in range(4)] == ["retry"] * 3 + ["gave-up"]


def test_giving_up_on_unknown_wording_does_not_end_the_rounds():
    guard, clock = make()
    guard.end_run("Deployed.")
    guard.command("/loop 5m Check the shop.")
    events = [guard.end_run(error="Nothing here", status=404) for _ in range(4)]
    assert types(events[-1]) == ["gave-up", "notice"]
    clock.now += 300
    assert types(guard.tick()) == ["round"]


def test_unattended_retries_for_two_hours():
    assert 7200 - 30 < sum(fail_until_given_up(*make(unattended=True))[0]) <= 7200


@pytest.mark.parametrize("retry", [None, False])
def test_an_error_that_nobody_retries_is_a_loop_the_third_time(retry):
    guard, _ = make(retry=retry)
    events = [guard.prompt("continue") + guard.end_run(error="Overloaded") for _ in range(3)]
    assert list(map(types, events)) == [[], [], ["detected", "corrected"]]


def test_the_calls_of_a_retried_run_are_not_repeats():
    guard, _ = make()
    for _ in range(9):
        assert guard.tool_result("status", {}, "clean") == []
        assert types(guard.end_run(error="Overloaded")) == ["retry"]
        guard.prompt("Deploy the shop.")


def test_an_interrupted_run_is_not_retried():
    assert make()[0].end_run(error="Request was aborted.", interrupted=True) == []


def test_users_add_patterns_on_either_side():
    assert classify_error("The flux capacitor is cold.").retry
    assert not classify_error("The flux capacitor is cold.", permanent_patterns=["flux"]).retry
    assert classify_error("Invalid API key.", 401, transient_patterns=["api key"]).retry
