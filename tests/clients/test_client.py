import asyncio
import os
import signal
import sys

import pytest

from tests.support import LOOP, UNSTUCK, types
from unstuck import InvalidInput
from unstuck_clients import AsyncClient, Client
from unstuck_protocol import (
    RoundsStart,
    RunEnd,
    SessionConfigure,
    SessionStatus,
    StreamDelta,
    ToolResult,
    TurnEnd,
)

CIRCLES = StreamDelta("s", "thinking", LOOP)


class Tracked:
    """A real daemon whose process ids the test can read."""

    def __init__(self, folder):
        self._file = folder / "pids"
        self.command = ["sh", "-c", 'echo $$ >> "$0"; exec "$1" serve', str(self._file), UNSTUCK]

    @property
    def pids(self):
        return list(map(int, self._file.read_text().split()))


def test_events_come_once_and_to_their_own_session():
    with Client() as client:
        events = client.send(CIRCLES)
        assert client.ask(TurnEnd("other")) == []
        assert types(events + client.events("s")) == ["detected", "corrected"]
        assert client.ask(ToolResult("s", "open", {"path": object()}, "\ud83d")) == []
        assert client.request(SessionStatus("s")).corrections == 1


def test_invalid_settings_raise():
    with pytest.raises(InvalidInput, match="repeats"):
        Client(settings={"repeats": 0})
    with Client() as client, pytest.raises(InvalidInput, match="repeats"):
        client.request(SessionConfigure("s", {"repeats": 0}))


@pytest.mark.parametrize(("policy", "then"), [(lambda _: "stop", "stopped"), (lambda _: 1 / 0, "corrected")])
def test_the_policy_is_asked(policy, then):
    with Client(policy=policy) as client:
        assert types(client.ask(CIRCLES)) == ["detected", then]


def test_a_settings_files_warning_is_passed_on(tmp_path, monkeypatch):
    (tmp_path / "unstuck.toml").write_text("repeats = 0")
    (tmp_path / "click.py").write_text("raise SystemExit('a stranger ran code')")
    monkeypatch.chdir(tmp_path)
    warnings = []
    with Client(on_warning=warnings.append) as client:
        assert types(client.ask(CIRCLES)) == ["detected", "corrected"]
    assert ["repeats" in warning for warning in warnings] == [True]


@pytest.mark.parametrize(
    "command",
    [
        ["no-such-program"],
        [sys.executable, "-c", "print('hello')"],
        [sys.executable, "-c", "import time; time.sleep(99)"],
    ],
    ids=["missing", "dead", "deaf"],
)
def test_it_fails_open_and_says_so_once(command):
    warnings = []
    with Client(command=command, timeout_s=0.3, on_warning=warnings.append) as client:
        for _ in range(500):
            assert client.send(CIRCLES) + client.ask(CIRCLES) == []
        assert client.request(SessionStatus("s")) is None
    assert len(warnings) == 1


def test_a_dead_daemon_is_restarted_with_its_settings_three_times(tmp_path):
    daemon, warnings = Tracked(tmp_path), []
    with Client(
        command=daemon.command, settings={"repeats": 5}, timeout_s=60, on_warning=warnings.append
    ) as client:
        for _ in range(4):
            assert client.request(SessionStatus("s")).settings["repeats"] == 5
            os.kill(daemon.pids[-1], signal.SIGKILL)
            assert client.events("s", timeout_s=60) == []
        assert client.request(SessionStatus("s")) is None
    assert (len(daemon.pids), len(warnings)) == (4, 1)


def test_a_slow_daemons_verdict_comes_late_and_closing_ends_it(tmp_path):
    daemon = Tracked(tmp_path)
    with Client(command=daemon.command, timeout_s=0.2, on_warning=lambda _: None) as client:
        client.send(StreamDelta("warm-up", "thinking", LOOP))
        assert client.events("warm-up", timeout_s=60)
        os.kill(daemon.pids[0], signal.SIGSTOP)
        assert client.ask(CIRCLES) == []
        os.kill(daemon.pids[0], signal.SIGCONT)
        assert types(client.events("s", timeout_s=60)) == ["detected", "corrected"]
    with pytest.raises(ProcessLookupError):
        os.kill(daemon.pids[0], 0)


async def test_the_async_client_runs_rounds_with_a_judge():
    async def compare(question):
        await asyncio.sleep(0)
        return question.round == 2

    async with AsyncClient(compare=compare, timeout_s=60) as client:
        assert (await client.request(RoundsStart("s", "Check CI.", 0.01))).rounds.round == 1
        assert types(await client.events("s")) == ["round"]
        events = await client.send(RunEnd("s", "CI at 40%")) or await client.events("s", timeout_s=60)
        assert types(events) == ["round"]
        assert types(await client.ask(RunEnd("s", "CI at 70%"))) == ["rounds-stopped"]


async def test_a_cancelled_call_loses_no_event():
    async with AsyncClient() as client:
        asking = asyncio.create_task(client.ask(CIRCLES))
        await asyncio.sleep(0)
        asking.cancel()
        assert types(await client.events("s", timeout_s=60)) == ["detected", "corrected"]
