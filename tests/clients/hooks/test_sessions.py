"""`unstuck status`, `off`, `on` and `reset`."""

from tests.clients.hooks.machine import daemon_pid


def test_with_no_daemon_they_say_so_and_start_none(machine):
    status, off = machine.unstuck("status"), machine.unstuck("off")
    assert (status.returncode, off.returncode) == (0, 1)
    assert "No session" in status.stdout and "No session" in off.stderr
    assert daemon_pid(machine.runtime) is None


def test_with_no_name_they_mean_the_session_in_trouble(machine):
    stuck = machine.agent("claude-code", "stuck").get_stopped()
    machine.agent("gemini", "healthy").prompt()
    listing = machine.unstuck("status").stdout
    assert "claude-code:stuck  stopped, 1 correction," in listing and "4 times" in listing
    assert "gemini:healthy  watching" in listing and str(machine.cwd) in listing

    assert "claude-code:stuck" in machine.unstuck("reset").stdout
    assert stuck.prompt("continue") == {}
    assert stuck.loop().context

    assert "is off" in machine.unstuck("off").stdout
    assert stuck.loop(5) == {}
    assert machine.agent("claude-code", "stuck", agent_id="later").loop() == {}
    assert "claude-code:stuck" in machine.unstuck("on").stdout
    assert stuck.loop()


def test_this_folders_session_comes_first(machine):
    machine.agent("codex", "here").prompt()
    machine.agent("claude-code", "there", cwd=str(machine.home)).loop()
    assert "codex:here" in machine.unstuck("off").stdout


def test_a_session_is_named_by_any_clear_start(machine):
    for session in ("abc1", "abd2\x1b[2J"):
        machine.agent("codex", session).prompt()
    assert "could be" in machine.unstuck("off", "ab").stderr
    assert "is not a session" in machine.unstuck("off", "xyz").stderr
    assert "codex:abc1" in machine.unstuck("off", "ABC").stdout
    details = machine.unstuck("status", "codex:abd").stdout
    assert "watching" in details and "abc1" not in details and "\x1b" not in details
