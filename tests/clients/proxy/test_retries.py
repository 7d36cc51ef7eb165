import socket

import pytest

from tests.clients.proxy.agents import ApiError, Chat
from tests.clients.proxy.scripts import DONE, corrections
from tests.hosts.rig import HttpError

SOON = {"retry-after-ms": 1}


@pytest.mark.parametrize("status", [429, 503, 529])
def test_a_passing_error_is_retried_unseen(kind, status, proxy, model):
    model.script = [HttpError(status, headers=SOON), DONE]
    assert kind(proxy.url).run() == "All done."
    assert model.requests[0].body == model.requests[1].body


@pytest.mark.parametrize(
    "error",
    [
        HttpError(401, "Invalid key"),
        HttpError(400, "The prompt is too long"),
        HttpError(429, "You exceeded your current quota, please check your plan and billing details"),
        HttpError(429, "Slow down", {"retry-after": 600}),
        HttpError(503, "Not now", {"x-should-retry": "false"}),
    ],
    ids=lambda error: error.message,
)
def test_a_lasting_error_or_a_long_wait_is_the_clients_at_once(error, proxy, model):
    model.script = [error]
    with pytest.raises(ApiError, match=error.message) as raised:
        Chat(proxy.url).run()
    assert raised.value.status_code == error.status and len(model.requests) == 1
    assert all(raised.value.response.headers[name] == str(value) for name, value in error.headers.items())


def test_the_clients_own_retries_are_no_loop(proxy, model):
    model.script = [HttpError(401)] * 15 + [DONE]
    agent = Chat(proxy.url).begin()
    for _ in range(15):
        with pytest.raises(ApiError, match="scripted failure"):
            agent.step()
    agent.step()
    assert set(corrections(model)) == {0}


def test_an_upstream_that_is_down_is_named(kind, own_proxy):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = own_proxy("--set", "retry=false", upstream=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(ApiError, match="upstream_unreachable") as raised:
            kind(proxy.url).run()
        proxy.says(f"Cannot connect to 127.0.0.1:{deaf.getsockname()[1]}.")
    assert raised.value.status_code == 502
