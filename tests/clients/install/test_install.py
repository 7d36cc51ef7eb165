import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.clients.hooks.machine import HOOK_HOSTS

USER_FILES = {
    "pi": ".pi/agent/extensions/unstuck.ts",
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/unstuck.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/plugins/unstuck.ts",
}
THEIRS = {"type": "command", "command": "lint && unstuck hook claude-code"}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
    return path


def script(path, body=""):
    put(path, f"#!/bin/sh\n{body}\n".encode()).chmod(0o755)
    return path


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("host", "name"), USER_FILES.items())
def test_it_shows_the_change_makes_it_once_and_takes_it_back(machine, host, name):
    preview = machine.unstuck("install", host, "--dry-run").stdout
    assert list(machine.home.iterdir()) == []
    output = machine.unstuck("install", host).stdout
    written = files(machine.home)
    assert list(written) == [name]
    assert all(f"+{line}\n" in preview for line in written[name].decode().splitlines())
    assert ("/hooks in Codex" in output) is (host == "codex")

    assert "already installed" in machine.unstuck("install", host).stdout
    assert files(machine.home) == written
    assert machine.unstuck("uninstall", host).returncode == 0
    assert files(machine.home) == ({} if "/unstuck." in name else {name: b"{}\n"})


@pytest.mark.parametrize(
    ("host", "variable", "name", "in_project"),
    [
        ("pi", "PI_CODING_AGENT_DIR", "extensions/unstuck.ts", ".pi/extensions/unstuck.ts"),
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json", ".claude/settings.json"),
        ("codex", "CODEX_HOME", "hooks.json", ".codex/hooks.json"),
        ("copilot", "COPILOT_HOME", "hooks/unstuck.json", ".github/hooks/unstuck.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/unstuck.ts", ".opencode/plugins/unstuck.ts"),
    ],
)
def test_the_file_goes_where_the_host_looks(machine, host, variable, name, in_project):
    machine.env[variable] = str(machine.home / "my settings")
    machine.unstuck("install", host)
    machine.unstuck("install", host, "--project")
    assert list(files(machine.home)) == [f"my settings/{name}"]
    assert list(files(machine.cwd)) == [in_project]


def test_a_linked_file_keeps_its_link_mode_bom_line_ends_and_secrets(machine):
    before = b'\xef\xbb\xbf{\r\n\t"env": {"KEY": "s3cret"},\r\n\t"model": "caf\xc3\xa9"\r\n}\r\n'
    real = put(machine.home / "dotfiles/claude.json", before)
    real.chmod(0o640)
    (machine.home / ".claude").mkdir()
    (link := machine.home / ".claude/settings.json").symlink_to(real)

    assert "s3cret" not in machine.unstuck("install", "claude-code").stdout
    after = real.read_bytes()
    assert after.startswith(before[:-5] + b',\r\n\t"hooks"') and after.count(b"\n") == after.count(b"\r\n")
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    machine.unstuck("uninstall", "claude-code")
    assert files(real.parent) == {"claude.json": before}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"model":\n"a",}', "line 2"),
        (b"[]", "JSON object"),
        (b"{} // mine", "comments"),
        (b'{"hooks": []}', '"hooks" is not an object'),
        (b'{"hooks": {"Stop": {}}}', '"hooks.Stop" is not a list'),
        (b'{"hooks": {}, "hooks": {}}', "twice"),
        ("{}".encode("utf-16"), "UTF-8"),
        pytest.param(b"[" * 100_000, "too deeply", id="deep"),
    ],
)
def test_a_file_that_it_cannot_parse_is_refused(machine, content, cause):
    path = put(machine.home / ".claude/settings.json", content)
    done = machine.unstuck("install", "claude-code")
    assert done.returncode == 1 and cause in done.stderr and str(path) in done.stderr
    assert path.read_bytes() == content


def test_a_projects_link_to_elsewhere_is_not_followed(machine):
    (machine.cwd / ".codex").symlink_to(machine.home)
    assert "outside the project" in machine.unstuck("install", "codex", "--project").stderr
    assert files(machine.home) == {}


def test_a_loader_that_is_not_ours_stays(machine):
    path = put(machine.home / USER_FILES["pi"], b"export default () => {};")
    assert "did not write it" in machine.unstuck("install", "pi").stderr
    assert machine.unstuck("uninstall", "pi").returncode == 0
    assert path.read_bytes() == b"export default () => {};"


def test_with_no_host_it_offers_those_that_it_finds(machine):
    assert "No agent is on this PATH" in machine.unstuck("install").stderr
    for program in ("codex", "gemini"):
        machine.env["PATH"] = str(script(machine.root / "bin" / program).parent)
    unanswered = machine.unstuck("install")
    assert unanswered.returncode == 1 and "codex, gemini, or give --all" in unanswered.stderr
    assert files(machine.home) == {}
    assert "Guard Codex?" in machine.unstuck("install", input="n\ny\n").stdout
    assert list(files(machine.home)) == [USER_FILES["gemini"]]
    machine.unstuck("install", "--all")
    assert sorted(files(machine.home)) == [USER_FILES["codex"], USER_FILES["gemini"]]


def test_all_are_removed_though_one_file_is_broken(machine):
    for host in ("gemini", "pi"):
        machine.unstuck("install", host)
    put(machine.home / USER_FILES["codex"], b"{broken")
    assert machine.unstuck("uninstall").returncode == 2
    done = machine.unstuck("uninstall", "--all")
    assert done.returncode == 1 and "hooks.json was left as it is" in done.stderr
    assert files(machine.home) == {USER_FILES["codex"]: b"{broken", USER_FILES["gemini"]: b"{}\n"}


def test_a_projects_hooks_are_the_same_on_every_machine(machine):
    for host in HOOK_HOSTS:
        machine.unstuck("install", host, "--project")
    texts = [text.decode() for text in files(machine.cwd).values()]
    assert len(texts) == len(HOOK_HOSTS)
    assert not any(place in text for text in texts for place in (sys.prefix, str(machine.root), "python"))


def only_grep(machine):
    (machine.root / "grep").symlink_to(shutil.which("grep"))
    return str(machine.root)


def test_an_entry_fails_with_our_words_where_the_host_shows_nothing_else(machine):
    machine.unstuck("install", "claude-code", "--hooks-only")
    hooks = json.loads((machine.home / USER_FILES["claude-code"]).read_text())["hooks"]
    agent = machine.agent("claude-code").get_stopped()
    machine.env |= {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli", "PATH": only_grep(machine)}
    event = json.dumps(agent.fields | {"hook_event_name": "SessionEnd"})
    done = machine.run(["/bin/sh", "-c", hooks["SessionEnd"][0]["hooks"][0]["command"]], event)
    assert done.returncode == 1 and "unstuck stopped" in done.stderr and "unstuck allow" in done.stderr


@pytest.mark.parametrize("host", HOOK_HOSTS)
def test_a_missing_unstuck_costs_one_notice(machine, host):
    machine.unstuck("install", host, "--project")
    (text,) = files(machine.cwd).values()
    commands = [groups[0]["hooks"][0]["command"] for groups in json.loads(text)["hooks"].values()]
    machine.env |= {"TMPDIR": str(machine.root), "PATH": only_grep(machine)}
    answers = [machine.run(["/bin/sh", "-c", command], "{}") for command in commands * 2]
    assert {(it.returncode, it.stderr) for it in answers} == {(0, "")}
    (notice,) = [json.loads(it.stdout) for it in answers if it.stdout]
    assert "on the PATH" in str(notice)


def test_a_path_with_spaces_and_quotes_runs(machine):
    prefix = machine.root / "it's my $HOME env"
    prefix.symlink_to(sys.prefix)
    machine.run([prefix / "bin" / Path(sys.executable).name, "-m", "unstuck_clients", "install", "codex"])
    hooks = json.loads((machine.home / USER_FILES["codex"]).read_text())["hooks"]
    assert shlex.split(hooks["Stop"][0]["hooks"][0]["command"])[0].startswith(str(prefix))
    agent = machine.agent("codex")
    agent.commands = [["/bin/sh", "-c", hooks["UserPromptSubmit"][0]["hooks"][0]["command"]]]
    assert agent.loop().context


# A stored format: add to this list, and never change a line of it.
RELEASED = [
    ("claude-code", "/old/bin/python -E -P -m unstuck_clients hook claude-code"),
    ("claude-code", "'/my old/python3' -X unstuck_project -E -P -m unstuck_clients hook claude-code"),
    ("claude-code", "unstuck hook claude-code"),
    ("codex", "/old/bin/python -E -P -m unstuck_clients hook codex"),
    ("gemini", "/old/bin/python -E -P -m unstuck_clients hook gemini || true"),
    ("claude-code", "unstuck hook claude-code 2>&1 | /bin/sh -c '! grep -A 9 ^unstuck >&2'"),
    ("codex", "unstuck hook codex 2>/dev/null || true"),
    (
        "codex",
        "unstuck hook codex 2>/dev/null || /bin/sh -c 'set -C; true 2>/dev/null "
        '>"${TMPDIR:-/tmp}/unstuck-missing-$0" && echo "$1" || true\' "$PPID" \'{"systemMessage": "Gone"}\'',
    ),
]


@pytest.mark.parametrize(("host", "command"), RELEASED)
def test_a_released_entry_is_updated_in_place_and_removed_alone(machine, host, command):
    event = "AfterAgent" if host == "gemini" else "Stop"
    ours = {"type": "command", "command": command, "timeout": 99}
    path = put(
        machine.home / USER_FILES[host], {"hooks": {event: [{"hooks": [ours, THEIRS]}, {"hooks": [ours]}]}}
    )

    machine.unstuck("install", host)
    ((updated, theirs),) = (group["hooks"] for group in json.loads(path.read_text())["hooks"][event])
    python, *words = shlex.split(updated["command"])
    assert Path(python).samefile(sys.executable) and (updated["timeout"], theirs) == (99, THEIRS)
    assert " ".join(words) == f"-E -P -m unstuck_clients hook {host} 2>/dev/null || true"

    machine.unstuck("uninstall", host)
    assert json.loads(path.read_text()) == {"hooks": {event: [{"hooks": [THEIRS]}]}}


def test_a_released_loader_is_updated(machine):
    released = b"// Written by `unstuck install`, which overwrites any change.\nimport '/old/pi/index.ts';\n"
    path = put(machine.home / USER_FILES["pi"], released)
    assert machine.unstuck("install", "pi").returncode == 0
    assert "/old/" not in path.read_text()


def with_claude(machine, version):
    script(machine.root / "bin" / "claude", f"echo '{version} (Claude Code)'")
    machine.env["PATH"] = str(machine.root / "bin")
    return machine.home / ".claude/skills/unstuck"


def test_the_mod_follows_claude_codes_version_and_leaves_nothing_behind(machine):
    mod = with_claude(machine, "2.1.287")
    assert "(the mod)" in machine.unstuck("install", "claude-code", "--dry-run").stdout and not mod.exists()
    machine.unstuck("install", "claude-code")
    assert "already installed" in machine.unstuck("install", "claude-code").stdout
    (mod / "claude-code/index.ts").write_text("// older")
    assert "the mod is from another copy" in machine.unstuck("doctor").stdout
    machine.unstuck("install", "claude-code")
    assert "the mod" not in machine.unstuck("doctor").stdout

    with_claude(machine, "2.1.99")
    assert "Only hooks guard" in machine.unstuck("install", "claude-code").stdout and not mod.exists()
    with_claude(machine, "3.0.0")
    machine.unstuck("install", "claude-code")
    assert mod.exists()
    machine.unstuck("uninstall", "claude-code")
    assert not mod.parent.exists()


def test_a_folder_that_is_not_our_mod_stays(machine):
    theirs = put(with_claude(machine, "2.1.328") / "SKILL.md", b"Mine")
    assert "did not write it" in machine.unstuck("install", "claude-code").stderr
    assert machine.unstuck("uninstall", "claude-code").returncode == 0
    assert theirs.read_bytes() == b"Mine"


@pytest.mark.parametrize("host", ["claude-code", "pi", "opencode"])
def test_a_projects_adapter_names_no_path(machine, host):
    with_claude(machine, "2.1.328")
    machine.unstuck("install", host, "--project")
    written = b"".join(files(machine.cwd).values())
    assert b'[["unstuck"]]' in written and sys.prefix.encode() not in written
