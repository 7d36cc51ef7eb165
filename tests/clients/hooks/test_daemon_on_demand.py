"""The per-user daemon, and what happens when something is wrong with it."""

import ast
import json
import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.clients.hooks.machine import UNSTUCK, daemon_pid, kill_daemon
from tests.support import ROOT


def test_ten_racing_hooks_start_one_private_detached_daemon(machine):
    with ThreadPoolExecutor(10) as pool:
        answers = pool.map(lambda number: machine.agent("codex", f"racer{number}").prompt(), range(10))
    assert not any(answers)
    assert machine.unstuck("status").stdout.count("codex:racer") == 10

    folder, pid = machine.runtime / "unstuck", daemon_pid(machine.runtime)
    assert [stat.S_IMODE(it.stat().st_mode) for it in (folder, folder / "daemon.sock")] == [0o700, 0o600]
    assert os.getsid(pid) == pid
    # A second daemon would have complained here.
    assert (folder / "daemon.log").read_text() == ""


def test_a_killed_daemon_is_replaced_and_the_person_told_once(machine):
    agent = machine.agent("claude-code")
    agent.prompt()
    assert kill_daemon(machine.runtime)
    assert "had died" in agent.call("ls", "a")["systemMessage"]
    assert agent.loop().context


def test_a_hung_daemon_lets_the_agent_go_on_and_is_named_once(machine):
    agent = machine.agent("claude-code")
    agent.loop(3)
    pid = daemon_pid(machine.runtime)
    os.kill(pid, signal.SIGSTOP)
    try:
        first, second = agent.call(), agent.call()
    finally:
        os.kill(pid, signal.SIGCONT)
    assert list(first) == ["systemMessage"] and "did not answer" in first["systemMessage"]
    assert second == {}
    # The correction that was due meanwhile never reached the model, so it does not count towards a stop.
    machine.unstuck("status")
    assert agent.loop().context


def test_each_session_has_the_settings_of_its_own_environment(machine):
    (machine.root / "other/unstuck").mkdir(parents=True)
    (machine.root / "other/unstuck/config.toml").write_text("watch_only = true")
    plain = machine.agent("claude-code", "plain")
    plain.prompt()
    machine.env["XDG_CONFIG_HOME"] = str(machine.root / "other")
    assert list(machine.agent("claude-code", "watched").loop()) == ["systemMessage"]
    del machine.env["XDG_CONFIG_HOME"]
    assert plain.loop().context
    assert "is off" in machine.unstuck("off", "watched").stdout


@pytest.mark.parametrize("change", [lambda copy: os.utime(copy / "launch.py", (1, 1)), shutil.rmtree])
def test_a_daemon_whose_installation_changed_is_replaced_and_off_stays_off(machine, change):
    copy = shutil.copytree(ROOT / "clients/unstuck_clients", machine.root / "old/unstuck_clients")
    old = machine.agent("claude-code", "early")
    old.commands = [["/usr/bin/env", f"PYTHONPATH={copy.parent}", UNSTUCK, "hook", "claude-code"]]
    old.prompt("unstuck off")
    first = daemon_pid(machine.runtime)
    assert machine.agent("codex").prompt() == {} and daemon_pid(machine.runtime) == first
    change(copy)
    assert machine.agent("claude-code", "early").prompt() == {}
    assert daemon_pid(machine.runtime) not in (first, None)
    assert "early  off" in machine.unstuck("status").stdout


def test_the_shared_daemon_has_loaded_all_that_it_may_need_before_it_listens(machine):
    sources = [*ROOT.glob("daemon/**/*.py"), *ROOT.glob("clients/unstuck_clients/journal/*.py")]
    late = {
        getattr(node, "module", None) or node.names[0].name
        for source in sources
        for node in ast.walk(ast.parse(source.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom) and node.col_offset and not getattr(node, "level", 0)
    }
    socket, log = machine.root / "socket", machine.root / "imports"
    with log.open("w") as stderr:
        command = [sys.executable, "-v", UNSTUCK, "serve", "--journal", "--socket", socket]
        with subprocess.Popen(command, env=machine.env, cwd=machine.cwd, stderr=stderr) as daemon:
            while not socket.exists() and daemon.poll() is None:
                time.sleep(0.05)
            loaded = log.read_text()
            daemon.terminate()
    assert "re2" in late and [name for name in late if f"import '{name}'" not in loaded] == []


def test_on_a_full_disk_a_correction_is_delivered_or_does_not_count(machine):
    def send(name, **fields):
        event = json.dumps({**agent.fields, "hook_event_name": name, **fields})
        full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))}
        return machine.unstuck("hook", "claude-code", input=event, **full).stdout

    agent = machine.agent("claude-code")
    for _ in range(3):
        agent.prompt("continue")
        send("StopFailure", error="invalid_request")
    assert "0 corrections" in machine.unstuck("status").stdout
    assert len(machine.unstuck("log", "--json").stdout.splitlines()) == 1
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "Exit code 2"}
    assert "You appear to be stuck" in send("PostToolBatch", tool_calls=[call] * 4)


def open_to_others(folder):
    folder.mkdir()
    folder.chmod(0o777)


def a_link(folder):
    folder.with_name("elsewhere").mkdir(mode=0o700)
    folder.symlink_to("elsewhere")


def someone_elses(folder):
    if os.getuid():
        pytest.skip("only root can give a file away")
    folder.mkdir(mode=0o700)
    os.chown(folder, 12345, 12345)


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [(open_to_others, "other users"), (a_link, "a link"), (someone_elses, "another user")],
)
def test_a_folder_that_is_not_the_users_alone_is_refused(machine, prepare, cause):
    prepare(folder := machine.runtime / "unstuck")
    agent = machine.agent("claude-code")
    assert cause in agent.prompt()["systemMessage"]
    assert agent.call() == {}
    assert list(folder.iterdir()) == []
    assert cause in machine.unstuck("status").stderr


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_someone_elses_socket_is_refused(machine):
    machine.agent("codex").prompt()
    os.chown(machine.runtime / "unstuck/daemon.sock", 12345, 12345)
    assert "another user" in machine.agent("codex").prompt()["systemMessage"]


def test_a_folder_too_deep_for_a_socket_address_works(machine):
    machine.runtime = machine.root / ("deep" * 40)
    machine.runtime.mkdir()
    machine.env["XDG_RUNTIME_DIR"] = str(machine.runtime)
    assert machine.agent("claude-code").loop().context


@pytest.mark.parametrize(
    "text",
    [
        "",
        "not JSON",
        "[]",
        pytest.param("[" * 100_000, id="deep"),
        '{"session_id": "s", "hook_event_name": "PostToolBatch", "tool_calls": 7}',
        '{"session_id": "s", "hook_event_name": "Stop", "last_assistant_message": 7}',
    ],
)
def test_a_broken_event_never_blocks(machine, text):
    first, second = (machine.unstuck("hook", "claude-code", input=text) for _ in range(2))
    assert (first.returncode, list(json.loads(first.stdout))) == (0, ["systemMessage"])
    assert (second.returncode, second.stdout, second.stderr) == (0, "", "")


def test_an_unknown_host_or_event_never_blocks(machine):
    assert machine.unstuck("hook", "vim").returncode == 1
    assert machine.agent("codex").send("SomethingNew") == {}


@pytest.mark.parametrize("variable", ["UNSTUCK_SUPERVISED", "GEMINI_CLI_UNSTUCK_SUPERVISED"])
def test_hooks_stand_down_under_a_supervisor(machine, variable):
    machine.env[variable] = "1"
    assert machine.agent("gemini").loop() == {}
    assert list(machine.runtime.iterdir()) == []


def test_nothing_in_the_repository_is_imported(machine):
    for name in ("json", "socket", "sitecustomize", "anyio", "click", "unstuck", "unstuck_clients"):
        (machine.cwd / f"{name}.py").write_text(f"open({str(machine.root / 'ran')!r}, 'w')")
    machine.unstuck("install", "codex")
    hooks = json.loads((machine.home / ".codex/hooks.json").read_text())["hooks"]
    agent = machine.agent("codex")
    agent.commands = [["/bin/sh", "-c", hooks["Stop"][0]["hooks"][0]["command"]]]
    machine.env["PYTHONPATH"] = f".:{machine.cwd}"
    assert agent.loop().context
    assert not (machine.root / "ran").exists()


def test_a_warm_hook_imports_nothing_slow(warm):
    agent = warm.agent("codex")
    agent.prompt()
    event = json.dumps(agent.fields | {"hook_event_name": "UserPromptSubmit", "prompt": "Go"})

    def imports(*arguments):
        done = warm.run([sys.executable, "-X", "importtime", *arguments], event)
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    added = imports(UNSTUCK, "hook", "codex") - imports("-c", "pass")
    assert "unstuck_clients.routes.hook.bridge" in added
    assert not added & {"click", "msgspec", "unstuck", "typing", "pathlib", "dataclasses", "subprocess"}


def test_a_hook_that_its_host_ends_still_finishes(machine):
    event = json.dumps({"session_id": "s", "hook_event_name": "StopFailure", "error": "unknown"})
    argv = [sys.executable, "-m", "unstuck_clients", "hook", "claude-code"]
    with subprocess.Popen(argv, cwd=machine.cwd, env=machine.env, stdin=subprocess.PIPE) as hook:
        # More than a pipe holds, so the hook is reading by the time that this returns.
        hook.stdin.write(event.encode() + b" " * 2**20)
        hook.terminate()
    assert hook.returncode == 0
    assert "claude-code:s " in machine.unstuck("status").stdout
