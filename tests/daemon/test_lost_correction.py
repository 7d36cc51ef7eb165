"""A host says that a correction did not reach the model."""

import pytest

from tests.support import Daemon, types


@pytest.fixture(scope="module")
def daemon():
    with Daemon() as daemon:
        yield daemon


@pytest.fixture
def ask(daemon, request):
    return lambda method, **params: daemon.result(method, session=request.node.name, **params)


def fail_alike(ask):
    call = {"name": "deploy", "args": {"to": "prod"}, "result": "Permission denied.", "error": True}
    return next(events for _ in range(20) if (events := ask("tool/result", **call)["events"]))


def test_a_lost_correction_is_given_again_and_only_then_counts(ask):
    assert types(fail_alike(ask)) == ["detected", "corrected"]
    assert ask("correction/lost") == {"events": []}
    assert ask("session/status")["corrections"] == 0
    assert types(fail_alike(ask)) == ["detected", "corrected"]
    assert types(fail_alike(ask)) == ["detected", "stopped"]


def test_only_the_last_correction_is_taken_back(ask):
    ask("session/configure", settings={"policy": ["correct", "correct", "stop"]})
    fail_alike(ask)
    fail_alike(ask)
    ask("correction/lost")
    ask("correction/lost")
    assert [fail_alike(ask)[1]["type"] for _ in range(2)] == ["corrected", "stopped"]


def test_a_loop_that_no_correction_can_reach_is_stopped(ask):
    corrected = fail_alike(ask)[1]
    detected, stopped = ask("correction/lost", unreachable=True)["events"]
    assert (detected["action"], stopped["detection"]) == ("stop", corrected["detection"])
    assert ask("session/status")["state"] == "stopped"


def test_with_no_correction_out_nothing_is_stopped(ask):
    assert ask("correction/lost", unreachable=True) == {"events": []}
    assert ask("session/status")["state"] == "watching"
