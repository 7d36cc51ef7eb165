"""What holds in every hook host, headless and on its terminal interface."""

import json
import sys
from contextlib import closing

import pytest

from tests.clients.hooks.machine import HOOK_HOSTS, UNSTUCK
from tests.hosts import hooked
from tests.hosts.hooked import DONE, LOOP
from tests.hosts.rig import Call, Reply, Shell
from tests.hosts.rig.terminal import Terminal

pytestmark = [pytest.mark.parametrize("host", HOOK_HOSTS, indirect=True), pytest.mark.timeout(400)]

SPY = """#!{python}
import json, sys
from unstuck_clients.routes.hook import bridge, connection

ask = connection.Connection.ask

def spy(self, *calls, **options):
    with open({log!r}, "a") as log:
        log.writelines(json.dumps(params) + "\\n" for _, (method, params) in calls if method == "tool/result")
    return ask(self, *calls, **options)

connection.Connection.ask = spy
sys.exit(bridge.run_hook(sys.argv[-1]))
"""


def opened(host):
    flags, ready = host.terminal
    host.env["TERM"] = "xterm-256color"
    terminal = Terminal(host, [host.program, *flags])
    try:
        terminal.wait_for(ready)
    except BaseException:
        terminal.close()
        raise
    return closing(terminal)


def test_a_result_says_how_long_it_took_and_whether_it_failed(host, model):
    spy, log = host.root / "spy", host.root / "results"
    spy.write_text(SPY.format(python=sys.executable, log=str(log)))
    spy.chmod(0o755)
    model.script = [Reply(calls=[Shell(it)]) for it in ("sleep 2; echo no error", "ls missing-folder")] + [
        DONE
    ]
    with hooked.guarded(host, spy):
        host.run("Wait, then look")
        assert "No session" in host.execute(["unstuck", "status"]).stdout
    slept, looked = map(json.loads, log.read_text().splitlines())
    assert (slept["error"], looked["error"]) == (False, True)
    assert slept["duration_s"] > 1


def test_an_agent_that_answers_in_its_reply_is_not_stopped(host, model):
    answer = Reply("unstuck: deliberate. A job of mine is about to create the folder.", calls=LOOP.calls)
    model.script = [*[LOOP] * 4, answer, *[LOOP] * 4, DONE]
    if host.name == "gemini":
        # Its own guard would discard the fifth call that is the same to the letter.
        for number, reply in enumerate(model.script[:-1]):
            call = Call("run_shell_command", {"command": "ls missing-folder", "description": f"Try {number}"})
            model.script[number] = Reply(reply.text, calls=[call])
    with hooked.guarded(host):
        assert "All done." in host.run("Find the folder").stdout
        (entry, *_) = map(
            json.loads, reversed(host.execute(["unstuck", "log", "--json"]).stdout.splitlines())
        )
    assert (entry["host"], entry["outcome"]) == (host.name, "deliberate")


def test_one_batch_of_equal_calls_is_corrected_and_not_stopped(host, model):
    calls = LOOP.calls * 10
    if host.name == "gemini":
        # Its own guard would discard a response whose calls are the same to the letter.
        described = ({"command": "ls missing-folder", "description": f"Try {it}"} for it in range(10))
        calls = [Call("run_shell_command", it) for it in described]
    model.script = [Reply(calls=calls), DONE]
    with hooked.guarded(host):
        assert "All done." in host.run("Find the folder").stdout
        assert "watching, 1 correction, 0 stops" in hooked.status(host)
    assert hooked.corrections(model.requests) == [0, 1]


def test_a_person_can_handle_a_stop_without_leaving_the_terminal(host, model):
    model.script = lambda request: DONE if "This run is stopped" in request.text else LOOP
    with hooked.guarded(host), opened(host) as terminal:
        terminal.submit("Find the folder")
        terminal.wait_for("unstuck stopped the agent")
        terminal.wait_until_still()
        assert terminal.words.count("unstuck stopped the agent") == 1
        asked, model.script = len(model.requests), lambda request: Reply("Carrying on.")

        if "A potential loop was detected" in terminal.words:  # by Gemini's own guard
            terminal.press("Escape")
            terminal.wait_until_still()
        assert "  stopped" in hooked.status(host)
        if host.name == "claude-code":
            terminal.submit("/compact")
            terminal.wait_for("Compacted")
            assert "{" not in terminal.words
            asked = len(model.requests)

        terminal.submit("unstuck allow")
        terminal.wait_for("tell the agent to continue")
        assert len(model.requests) == asked
        terminal.submit("go on")
        terminal.wait_for("Carrying on.")
        assert not any(it in model.requests[-1].text for it in ("unstuck allow", "unstuck stopped the agent"))

        other = {"session_id": "other", "cwd": str(host.cwd), "hook_event_name": "UserPromptSubmit"}
        hook = ["unstuck", "hook", "claude-code" if host.name == "gemini" else host.name]
        host.execute(hook, input=json.dumps(other))
        terminal.wait_until_still()
        # Copilot leaves its shell mode at a leading slash.
        terminal.submit(f"!env {UNSTUCK} off")
        terminal.wait_until(lambda: "  off" in hooked.status(host))
        assert "other  watching" in hooked.status(host)


def test_a_missing_unstuck_costs_one_notice(host, model):
    model.script = [Reply(calls=[Shell("echo abc | tr a-z A-Z")]), DONE, Reply("Nothing more.")]
    with hooked.guarded(host, "/gone/python"), opened(host) as terminal:
        terminal.submit("Shout")
        terminal.wait_for("All done.")
        terminal.wait_until_still()
        terminal.submit("Anything else")
        terminal.wait_for("Nothing more.")
        assert terminal.words.count("unstuck was moved or removed") == 1
        assert "/gone" not in terminal.words and "ABC" in model.requests[1].text
