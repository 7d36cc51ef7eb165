"""Each route keeps the journal, as a real program. The proxy's and the adapters' tests are with them."""

import json
import sys
import time
from datetime import datetime

import pytest

from tests.clients.acp.editor import guarded
from tests.clients.hooks.machine import HOOK_HOSTS
from tests.clients.streams.records import CONVERSATION, Claude, lines
from tests.support import LOOP, ROOT, Daemon, types
from unstuck import Guard

CORRECTED_THEN_STOPPED = [("stopped", None), ("corrected", "looped-again")]


def logged(machine, **whereabouts):
    entries = [json.loads(line) for line in machine.unstuck("log", "--json").stdout.splitlines()]
    for entry in entries:
        assert entry.items() >= ({"folder": str(machine.cwd)} | whereabouts).items()
        assert abs(datetime.fromisoformat(entry["time"]).timestamp() - time.time()) < 3600
    return [(entry["type"], entry["outcome"]) for entry in entries]


@pytest.mark.parametrize("host", HOOK_HOSTS)
def test_hooks(machine, host):
    agent = machine.agent(host, transcript_path="/saved/one.jsonl")
    agent.prompt()
    agent.get_stopped()
    place = {"host": host, "session": agent.session, "transcript": "/saved/one.jsonl"}
    assert logged(machine, **place) == CORRECTED_THEN_STOPPED


def test_hooks_say_once_that_it_cannot_be_written(machine):
    machine.env["XDG_STATE_HOME"] = str(machine.home / "file")
    (machine.home / "file").touch()
    agent = machine.agent("claude-code")
    correction, stop = agent.loop(), agent.loop()
    assert correction.context and "journal cannot be written" in correction["systemMessage"]
    assert stop.stop and "journal" not in json.dumps(stop)


def test_the_doctors_made_up_loop_is_not_recorded(machine):
    machine.unstuck("install", "claude-code")
    assert "stopped" in machine.unstuck("doctor").stdout
    assert logged(machine) == []


def test_run(machine):
    host = Claude()
    (machine.cwd / "loop").write_bytes(lines(host.start() + host.same_calls(8)))
    (machine.cwd / "done").write_bytes(lines(host.start() + host.answer()))
    machine.env["PATH"] = "/usr/bin:/bin"
    done = machine.unstuck("run", "--resume-with", "sh -c 'cat done' {message}", "--", "cat", "loop")
    assert done.returncode == 0, done.stderr
    assert logged(machine, host="claude-code", session=CONVERSATION) == [("corrected", "recovered")]


async def test_acp(machine):
    agent = ROOT / "tests/clients/acp/sdk_agent.py"
    async with guarded(sys.executable, str(agent), env=machine.env) as editor:
        session = await editor.open(machine.cwd)
        await editor.ask(session, "calls")
    assert logged(machine, host="acp", session=session) == CORRECTED_THEN_STOPPED


@pytest.mark.parametrize(
    ("flags", "variables", "entries"),
    [((), {}, 0), (("--journal",), {}, 1), ((), {"UNSTUCK_SERVE_JOURNAL": "1"}, 1)],
)
def test_a_daemon_writes_only_when_it_is_asked_to(machine, flags, variables, entries):
    with Daemon(*flags, env=machine.env | variables) as daemon:
        daemon.call("session/configure", session="s", cwd=str(machine.cwd), host="mine")
        daemon.notify("stream/delta", session="s", channel="thinking", text=LOOP)
        assert types(daemon.events()) == ["detected", "corrected"]
    assert len(logged(machine, host="mine", session="s")) == entries


def test_the_library_writes_nothing(home):
    assert "corrected" in types(Guard().delta("thinking", LOOP))
    assert list(home.iterdir()) == []
