"""`notify_command`, through the real programs."""

import json
import os
import select
import sys

import pytest

from tests.clients.acp.editor import guarded
from tests.clients.run.test_program import LOOP
from tests.support import ROOT
from unstuck import Guard, InvalidInput


@pytest.fixture
def inbox(machine):
    """The person's command copies its input here, and then hangs until the test is over."""
    machine.env["PATH"] = os.defpath
    path, gate = machine.home / "inbox", machine.home / "gate"
    os.mkfifo(path)
    os.mkfifo(gate)
    reader, held = os.open(path, os.O_RDWR), os.open(gate, os.O_RDWR)
    settings = machine.home / ".config/unstuck/config.toml"
    settings.parent.mkdir(parents=True)
    command = ["sh", "-c", 'exec 3< "$1"; cat > "$0"; cat <&3', str(path), str(gate)]
    settings.write_text(f"notify_command = {json.dumps(command)}")

    def received(wait_s=20):
        ready = select.select([reader], [], [], wait_s)[0]
        return [json.loads(line) for line in os.read(reader, 65536).splitlines()] if ready else []

    yield received
    os.close(reader)
    os.close(held)


def test_hooks_notify_of_a_stop_and_the_doctor_does_not(machine, inbox):
    machine.unstuck("install", "claude-code")
    machine.unstuck("doctor")
    agent = machine.agent("claude-code")
    agent.prompt()
    agent.get_stopped()
    (event,) = inbox()
    assert (event["type"], event["host"], event["session_id"]) == ("stopped", "claude-code", agent.session)
    assert event["text"].startswith(f"unstuck stopped claude-code in {machine.cwd}: ")


async def test_acp(machine, inbox):
    async with guarded(
        sys.executable, str(ROOT / "tests/clients/acp/sdk_agent.py"), env=machine.env
    ) as editor:
        await editor.ask(await editor.open(machine.cwd), "calls")
    assert [event["type"] for event in inbox()] == ["stopped"]


@pytest.mark.parametrize(
    ("script", "type"), [(LOOP, "stopped"), ("echo 'API Error: 401 Invalid API key' >&2; exit 1", "gave-up")]
)
def test_run_notifies_once(machine, inbox, script, type):
    machine.unstuck("run", "sh", "-c", script)
    assert [event["type"] for event in inbox() + inbox(wait_s=0.3)] == [type]


def test_a_project_cannot_name_the_command(machine, inbox):
    (machine.cwd / "unstuck.toml").write_text('notify_command = "touch ran"')
    assert "only from your own" in machine.unstuck("run", "sh", "-c", LOOP).stderr
    assert (len(inbox()), list(machine.home.parent.rglob("ran"))) == (1, [])


def test_a_relative_name_in_the_settings_never_means_the_projects_file(machine, inbox):
    (machine.home / ".config/unstuck/config.toml").write_text('notify_command = "./tell.sh"')
    (machine.cwd / "tell.sh").write_text("#!/bin/sh\n")
    (machine.cwd / "tell.sh").chmod(0o700)
    done = machine.unstuck("run", "sh", "-c", LOOP)
    assert (done.returncode, "notify_command could not be started" in done.stderr) == (3, True)


def test_a_flag_wins_and_has_no_shell(machine, inbox):
    (machine.cwd / "$HOME; x").symlink_to(machine.home / "inbox")
    machine.unstuck("run", "--set", "notify_command=tee '$HOME; x'", "sh", "-c", LOOP)
    assert [event["type"] for event in inbox() + inbox(wait_s=0.3)] == ["stopped"]


def test_a_session_cannot_name_it_and_bad_quoting_is_refused(machine):
    with pytest.raises(InvalidInput, match="only in your own settings"):
        Guard().command("/unstuck notify_command=x")
    assert "closing quotation" in machine.unstuck("run", "--set", "notify_command=a 'b", "true").stderr
