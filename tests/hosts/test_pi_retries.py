"""Retries through Pi's own retry."""

from itertools import pairwise

import pytest

from tests.hosts.adapters import HEALTHY_CALLS, configure, install
from tests.hosts.pi_driver import Rpc, write_loader
from tests.hosts.rig import HttpError, Reply

OVERLOADED = HttpError(503, "Overloaded")
UNKNOWN_TO_PI = HttpError(507, "The shard is moving")


@pytest.fixture
def quick(pi):
    configure(pi, retry_base_s=0.02, retry_cap_s=0.08, retry_jitter=0, retry_max_failures=6)
    set_pi_retry(pi, baseDelayMs=10)
    return install(pi)


def set_pi_retry(pi, **retry):
    pi.write(
        ".pi/agent/settings.json", {"defaultProvider": "mock", "defaultModel": "scripted", "retry": retry}
    )


def delays(run):
    return [event["delayMs"] for event in run.events if event["type"] == "auto_retry_start"]


def test_backoff_is_capped_and_adds_nothing_to_the_context(quick, model):
    failures = [OVERLOADED, UNKNOWN_TO_PI] * 3
    model.script = [*failures, HEALTHY_CALLS[0], OVERLOADED, Reply("Done.")]
    run = quick.run("Say hello", stream=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert delays(run) == [20, 40, 80, 80, 80, 80, 20]
    assert all(one.messages == other.messages for one, other in pairwise(model.requests[:7]))
    assert [event["willRetry"] for event in run.events if event["type"] == "agent_end"] == [True] * 7 + [
        False
    ]


def test_gives_up_at_the_limit(quick, model):
    model.script = lambda request: OVERLOADED
    run = quick.run("Say hello")
    assert (run.returncode, len(model.requests)) == (1, 7)
    assert "still failed after 6 retries" in run.stderr
    assert "Overloaded" in run.stderr


def test_stated_wait_is_honoured_and_a_permanent_error_is_final(quick, model):
    model.script = [
        HttpError(429, "Quota exceeded for requests per minute. Please retry in 300ms."),
        HttpError(429, "Slow down", {"Retry-After": "1"}),
        HttpError(401, "Invalid API key"),
    ]
    run = quick.run("Say hello", stream=True)
    # The oldest Pi shows an extension no headers of a failed request.
    assert delays(run) == [300, 40 if quick.pin == "pi-oldest" else 1000]
    assert "refused the credentials" in run.stderr


def test_flag_leaves_retries_to_pi(quick, model):
    model.script = lambda request: OVERLOADED
    run = quick.run("Say hello", "--no-unstuck-retry", stream=True)
    assert (delays(run), run.stderr) == ([10, 20, 40], "")


def test_pi_with_other_internals_keeps_its_own_retry(quick, model):
    change = """import { AgentSession } from "@earendil-works/pi-coding-agent";
const original = AgentSession.prototype._prepareRetry;
AgentSession.prototype._prepareRetry = function (message) { return original.call(this, message); };"""
    write_loader(quick, "", before=change)
    model.script = lambda request: OVERLOADED
    run = quick.run("Say hello", stream=True)
    assert (delays(run), run.stderr) == ([10, 20, 40], "")


def test_cancelling_the_wait_interrupts_the_round(pi, model):
    configure(pi, retry_base_s=600, retry_cap_s=600)
    model.script = [OVERLOADED]
    rpc = Rpc(install(pi))
    rpc.command("/loop Check the build")
    rpc.until(type="auto_retry_start")
    rpc.send("abort_retry")
    assert "interrupted" in rpc.until(method="notify")["message"]
