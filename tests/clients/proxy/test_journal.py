import json
import os
import select
import subprocess

import pytest

from tests.clients.proxy.agents import ApiError, Chat
from tests.clients.proxy.scripts import DONE, LOOP, STOPPED, corrections, looping, until_corrected
from tests.hosts.rig import HttpError
from tests.support import UNSTUCK

SOON = {"retry-after-ms": 10}


def story(proxy):
    """The journal, oldest first."""
    log = subprocess.check_output(
        [UNSTUCK, "log", "--json", "--here"], cwd=proxy.home, env={"HOME": proxy.home}
    )
    entries = [json.loads(line) for line in reversed(log.splitlines())]
    assert all(entry["host"] == "proxy" and entry["session"] for entry in entries)
    return [(entry["type"], entry["outcome"]) for entry in entries]


def test_corrections_and_retries_are_recorded_with_their_outcomes(own_proxy, model):
    proxy = own_proxy("--set", "retry_base_s=0.01")
    model.script = until_corrected
    Chat(proxy.url).run("Fix the build")
    model.requests, model.script = [], [looping("thinking"), DONE]
    Chat(proxy.url).run("Find the setting")
    model.requests, model.script = [], [HttpError(503, headers=SOON), DONE]
    Chat(proxy.url).run("Write the changelog")
    assert story(proxy) == [("corrected", "recovered"), ("corrected", "recovered"), ("retry", "recovered")]


def test_only_an_error_that_was_retried_is_given_up_on(own_proxy, model):
    proxy = own_proxy("--set", "retry_base_s=0.01")
    model.script = [
        HttpError(401),
        HttpError(503, headers=SOON),
        HttpError(429, "Later", {"retry-after": 600}),
    ]
    for task in ("Fix the build", "Write the changelog"):
        with pytest.raises(ApiError):
            Chat(proxy.url).run(task)
    assert story(proxy) == [("retry", "failed-again"), ("gave-up", None)]


def test_a_restart_does_not_record_the_history_again(own_proxy, model):
    proxy, model.script = own_proxy(), lambda request: LOOP
    agent = Chat(proxy.url).begin()
    while 1 not in corrections(model):
        agent.step()
    proxy.restart()
    with pytest.raises(ApiError, match=STOPPED):
        while agent.step():
            pass
    proxy.restart()
    model.script = lambda request: DONE
    agent.run("Write the changelog")
    assert story(proxy) == [("corrected", "unknown"), ("stopped", None)]


def test_a_stop_runs_the_notify_command(own_proxy, model, tmp_path):
    os.mkfifo(inbox := tmp_path / "inbox")
    proxy, model.script = own_proxy("--set", f"notify_command=/usr/bin/tee {inbox}"), lambda request: LOOP
    with os.fdopen(os.open(inbox, os.O_RDWR)) as received:
        with pytest.raises(ApiError, match=STOPPED):
            Chat(proxy.url).run("Fix the build")
        assert select.select([received], [], [], 20)[0]
        assert json.loads(received.readline()).items() >= {"type": "stopped", "host": "proxy"}.items()
