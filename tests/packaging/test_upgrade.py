"""What the released `unstuck install` wrote still guards the agent once unstuck is upgraded in place."""

import json
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.clients.hooks.machine import Machine
from tests.hosts.adapters import SAME_CALL, corrections
from tests.hosts.rig import HOSTS, ScriptedModel
from tests.hosts.rig.sandbox import NODE_BIN
from tests.support import ROOT

RELEASE = "baeef1e"
HOOK_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def upgraded(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    release, environment = folder / "unstuck.tar.gz", folder / "environment"
    subprocess.run(["git", "archive", "--prefix=unstuck/", "-o", release, RELEASE], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "-q", "--no-compile", release], check=True)
    unstuck = environment / "bin/unstuck"

    with closing(Machine()) as machine, closing(ScriptedModel()) as model, closing(HOSTS["pi"](model)) as pi:
        for host in (*HOOK_FILES, "opencode"):
            assert machine.run([unstuck, "install", host]).returncode == 0
        assert pi.execute([unstuck, "install", "pi"]).returncode == 0
        # A session that is under way, with the release's daemon.
        early = stored_agent(machine, "claude-code")
        assert early.prompt() == {}

        # The two may bear the same version.
        subprocess.run([*pip, "uninstall", "-q", "-y", "unstuck"], check=True)
        subprocess.run([*pip, "install", "-q", "--no-compile", built["wheel"]], check=True)
        yield SimpleNamespace(machine=machine, model=model, pi=pi, early=early, unstuck=unstuck)


def stored_agent(machine, host):
    hooks = json.loads((machine.home / HOOK_FILES[host]).read_text())["hooks"]
    (command,) = {hook["command"] for groups in hooks.values() for it in groups for hook in it["hooks"]}
    assert f"-m unstuck_clients hook {host}" in command
    agent = machine.agent(host)
    agent.commands = [["/bin/sh", "-c", command]]
    return agent


def test_a_session_that_was_under_way_is_guarded(upgraded):
    upgraded.early.get_stopped()


@pytest.mark.parametrize("host", HOOK_FILES)
def test_stored_hook_entries_guard(upgraded, host):
    agent = stored_agent(upgraded.machine, host)
    assert agent.prompt() == {}
    agent.get_stopped()


def test_pis_stored_loader_guards(upgraded):
    upgraded.model.script = lambda request: SAME_CALL
    assert upgraded.pi.run("Look around").returncode == 1
    assert corrections(upgraded.model) == [0] * 4 + [1] * 4


def test_opencodes_stored_loader_finds_its_adapter(upgraded):
    loader = upgraded.machine.home / ".config/opencode/plugins/unstuck.ts"
    script = f"console.log(typeof (await import({json.dumps(loader.as_uri())})).unstuck)"
    done = upgraded.machine.run([NODE_BIN / "node", "--input-type=module", "-e", script])
    assert done.stdout == "function\n", done.stderr


def test_the_doctor_finds_nothing_to_fix(upgraded):
    done = upgraded.machine.run([upgraded.unstuck, "doctor"])
    # Nobody has told Codex to trust its hooks here.
    to_fix = [line for line in done.stdout.splitlines() if line.startswith("FIX")]
    assert len(to_fix) == 1 and "until you trust them" in to_fix[0], done.stdout
