"""The three adapters in their hosts' terminal interfaces."""

from contextlib import closing

import pytest

from tests.clients.hooks.machine import kill_daemon
from tests.hosts.adapters import SAME_CALL, THINKING_LOOP, corrections, install, journal
from tests.hosts.rig import Reply
from tests.hosts.rig.sandbox import PYTHON_BIN
from tests.hosts.rig.terminal import Terminal

READY = {"pi": "Decisions: 0/20", "opencode": "Ask anything", "claude-code": "for shortcuts"}
every_adapter = pytest.mark.parametrize("host", READY, indirect=True)
pytestmark = pytest.mark.timeout(600)


@pytest.fixture
def terminal(host):
    with closing(Terminal(install(host), [host.program])) as terminal:
        terminal.wait_for(READY[host.name])
        yield terminal
    kill_daemon(host.runtime)


@every_adapter
def test_a_stop_is_shown_once_and_lifted_from_inside(host, model, terminal):
    model.script = [*[SAME_CALL] * 8, *[SAME_CALL] * 5, Reply("That was all.")]
    terminal.submit("Look around")
    terminal.wait_for("/unstuck allow")
    assert "Repeated: `echo nothing" in terminal.words.partition("Stopped the run")[2]
    assert terminal.words.count("Stopped the run") == 1

    terminal.submit("/unstuck allow --save")
    terminal.wait_until(lambda: (host.cwd / "unstuck.toml").exists())
    terminal.submit("continue please")
    terminal.wait_for("That was all.")
    assert corrections(model) == [0] * 4 + [1] * 10
    assert "Stopped the run" not in model.requests[-1].text
    assert "allow --save" not in model.requests[-1].text
    assert {(entry["host"], entry["folder"]) for entry in journal(host)} == {(host.name, str(host.cwd))}


@every_adapter
def test_commands_typed_as_a_prompt_or_in_a_shell_mean_this_session(host, model, terminal):
    model.script = [THINKING_LOOP, Reply("Fixed the cache."), THINKING_LOOP, Reply("Fixed the parser.")]
    terminal.submit("Mend the cache")
    terminal.wait_for("Fixed the cache.")
    terminal.submit("unstuck off")
    terminal.wait_for("unstuck is off")
    # opencode starts a login shell, which may set a PATH of its own.
    terminal.submit(f"!{PYTHON_BIN}/unstuck on")
    terminal.wait_for("is watching")
    terminal.submit("Mend the parser")
    terminal.wait_for("Fixed the parser.")
    assert [request.was_cut() for request in model.requests] == [True, False, True, False]
    assert "unstuck off" not in model.requests[-1].text


@pytest.mark.parametrize("host", ["claude-code"], indirect=True)
def test_rounds_run_in_claude_code_until_they_say_the_same(model, terminal):
    model.script = [
        Reply("CI is at 40%."),
        Reply("CI has passed."),
        Reply("CI has passed."),
        Reply("Still green."),
    ]
    terminal.submit("/unstuck-loop 1s Check CI")
    terminal.wait_for("Round 3 said the same")
    assert "[loop, round 3] Check CI" in model.requests[-1].text
    terminal.submit("/unstuck-loop 1h Check once more")
    terminal.wait_for("Still green.")
    terminal.wait_for("↻ loop 1")
    terminal.submit("/unstuck-loop stop")
    terminal.wait_for("The loop is stopped.")
