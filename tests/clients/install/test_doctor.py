import json
import re
from pathlib import Path

import pytest

from tests.clients.hooks.machine import UNSTUCK
from tests.clients.install.test_install import USER_FILES, script


def test_with_nothing_installed_it_says_how_to_install(machine):
    done = machine.unstuck("doctor")
    assert done.returncode == 1 and "unstuck install" in done.stdout


def test_every_host_passes_whatever_the_settings_and_no_session_is_left(machine):
    (machine.cwd / "unstuck.toml").write_text("watch_only = true")
    for host in USER_FILES:
        machine.unstuck("install", host)
    done = machine.unstuck("doctor")
    assert re.findall(r"^FIX +(\S+)", done.stdout, re.M) == ["codex"]
    assert re.findall(r"^ok +(\S+)", done.stdout, re.M) == sorted(USER_FILES.keys() - {"codex"})
    assert "watch_only" in done.stdout and "until you trust them" in done.stdout
    assert "No session" in machine.unstuck("status").stdout


@pytest.mark.parametrize(
    ("host", "old", "new", "advice"),
    [
        ("claude-code", "/bin/python", "/gone/python", "Run `unstuck install claude-code`"),
        ("gemini", "/bin/python", "/gone/python", "Run `unstuck install gemini`"),
        ("pi", "programs = [", 'programs = [["/gone/python"]];\n// ', "cannot be run"),
        ("opencode", "const programs", "let programs", "has been edited"),
        ("codex", '"PostToolUse"', '"Other"', "no hook for PostToolUse"),
        ("claude-code", '{\n  "hooks"', '{"disableAllHooks": true, "hooks"', "disableAllHooks"),
        ("gemini", '{\n  "hooks"', '{"hooksConfig": {"disabled": ["unstuck"]}, "hooks"', "hooksConfig"),
        ("codex", '{\n  "hooks"', "{hooks", "Repair the file"),
    ],
)
def test_it_says_what_to_fix(machine, host, old, new, advice):
    machine.unstuck("install", host)
    path = machine.home / USER_FILES[host]
    path.write_text(path.read_text().replace(old, new))
    done = machine.unstuck("doctor")
    assert done.returncode == 1 and advice in done.stdout and "was corrected" not in done.stdout


def test_a_projects_hooks_need_unstuck_on_the_path(machine):
    assert "where it is not yet" in machine.unstuck("install", "gemini", "--project").stdout
    assert "unstuck cannot be run" in machine.unstuck("doctor").stdout
    machine.env["PATH"] = str(Path(UNSTUCK).parent)
    assert machine.unstuck("doctor").returncode == 0


@pytest.mark.parametrize("name", ["python -E -P -m unstuck_clients", "unstuck"])
def test_it_runs_no_hook_that_a_project_names(machine, name):
    program = script(machine.cwd / name.split()[0], f": > {machine.root}/ran")
    machine.unstuck("install", "gemini", "--project")
    path = machine.cwd / ".gemini/settings.json"
    path.write_text(path.read_text().replace('"unstuck hook', f'"{program.parent}/{name} hook'))
    assert "was not run" in machine.unstuck("doctor").stdout
    assert not (machine.root / "ran").exists()


def test_it_runs_no_loader_that_a_project_names(machine):
    program = script(machine.cwd / "python", f": > {machine.root}/ran")
    machine.unstuck("install", "pi", "--project")
    path = machine.cwd / ".pi/extensions/unstuck.ts"
    path.write_text(path.read_text().replace('[["unstuck"]]', json.dumps([[str(program)]])))
    assert "was not run" in machine.unstuck("doctor").stdout
    assert not (machine.root / "ran").exists()


@pytest.mark.parametrize(("version", "status"), [("0.9.0", 1), ("0.51.0", 0), ("0.100.0", 0)])
def test_it_names_a_host_that_is_too_old(machine, version, status):
    machine.env["PATH"] = str(script(machine.root / "gemini", f"echo {version}").parent)
    machine.unstuck("install", "gemini")
    done = machine.unstuck("doctor")
    assert (done.returncode, "needs 0.51.0 or later" in done.stdout) == (status, bool(status))
