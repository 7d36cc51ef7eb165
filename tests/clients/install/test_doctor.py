import json
import re

import pytest

from tests.clients.install.test_install import USER_FILES


def test_with_nothing_installed_it_says_how_to_install(machine):
    done = machine.unstuck("doctor")
    assert done.returncode == 1 and "unstuck install" in done.stdout


def test_every_host_passes_whatever_the_settings_and_no_session_is_left(machine):
    (machine.cwd / "unstuck.toml").write_text("watch_only = true")
    for host in USER_FILES:
        machine.unstuck("install", host)
    done = machine.unstuck("doctor")
    assert done.returncode == 0
    assert re.findall(r"^ok +(\S+)", done.stdout, re.M) == sorted(USER_FILES)
    assert "watch_only" in done.stdout and "until you trust them" in done.stdout
    assert "No session" in machine.unstuck("status").stdout


@pytest.mark.parametrize(
    ("host", "old", "new", "advice"),
    [
        ("claude-code", "/bin/python", "/gone/python", "Run `unstuck install claude-code`"),
        ("gemini", "/bin/python", "/gone/python", "Run `unstuck install gemini`"),
        ("pi", "/bin/python", "/gone/python", "cannot be run"),
        ("opencode", "index.ts", "gone.ts", "which is not there"),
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


def test_it_runs_nothing_that_a_project_names(machine):
    program = machine.cwd / "python"
    program.write_text(f"#!/bin/sh\n: > {machine.root}/ran\n")
    program.chmod(0o755)
    for host in ("codex", "pi"):
        machine.unstuck("install", host, "--project")
    assert machine.unstuck("doctor").returncode == 0
    for path in (machine.cwd / ".codex/hooks.json", machine.cwd / ".pi/extensions/unstuck.ts"):
        path.write_text(re.sub(r'"[^"]*/bin/python[\d.]*', json.dumps(str(program))[:-1], path.read_text()))
    assert machine.unstuck("doctor").stdout.count("was not run") == 2
    assert not (machine.root / "ran").exists()
