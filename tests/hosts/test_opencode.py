"""The loop guard in the released opencode: in `opencode run`, and in the server behind its interfaces."""

import json
import re
import urllib.request
from dataclasses import replace

import pytest

from tests.hosts.adapters import (
    CORRECTION,
    HEALTHY_CALLS,
    LOOPED,
    SAME_CALL,
    TEXT_LOOP,
    THINKING_LOOP,
    configure,
    corrections,
    daemons,
    install,
    journal,
    kill_daemon,
    wait_until,
)
from tests.hosts.rig import Call, Reply


class Server:
    def __init__(self, opencode):
        self.log = opencode.tmp / "server.log"
        with self.log.open("w") as log:
            self.process = opencode.spawn([opencode.program, "serve", "--port", "0"], stdout=log, stderr=log)
        self.url = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+", self.log.read_text()))[0]
        self.session = f"/session/{self.call('/session', {})['id']}"

    def call(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
            return json.load(reply)

    def prompt(self, text, **choices):
        return self.call(f"{self.session}/message", {"parts": [{"type": "text", "text": text}], **choices})


def test_stream_loop_is_cut_corrected_then_stopped(opencode, model):
    model.script = [TEXT_LOOP, THINKING_LOOP, THINKING_LOOP, Reply("Fixed.")]
    server = Server(install(opencode))
    server.prompt("Fix the cache", agent="plan")
    wait_until(lambda: "unstuck: Stopped the run" in server.log.read_text())
    assert [request.was_cut() for request in model.requests] == [True, True]
    assert corrections(model) == [0, 1]
    assert LOOPED not in model.requests[1].text
    wait_until(lambda: "Stopped the run" in str(server.call(f"{server.session}/message")))
    prompts = [each for each in server.call(f"{server.session}/message") if each["info"]["role"] == "user"]
    assert [each["info"]["agent"] for each in prompts] == ["plan"] * 3
    assert CORRECTION in prompts[1]["parts"][0]["text"]

    server.prompt("Try the parser instead")
    wait_until(lambda: len(model.requests) == 4)
    assert corrections(model) == [0, 1, 1, 2]
    assert "Stopped the run" not in model.requests[-1].text
    stop, correction = journal(opencode)[-2:]
    assert (stop["type"], correction["outcome"], stop["host"]) == ("stopped", "looped-again", "opencode")
    assert (stop["session"], stop["folder"]) == (server.session.rpartition("/")[2], str(opencode.cwd))
    assert "Fix the cache" in opencode.execute(["unstuck", "log", str(correction["id"])]).stdout
    server.process.kill()
    wait_until(lambda: not daemons(opencode))


def test_single_run_that_is_cut_fails_and_can_be_resumed(opencode, model):
    model.script = [THINKING_LOOP, Reply("Fixed.")]
    run = install(opencode).run("Fix the cache")
    assert run.returncode == 1
    assert model.requests[0].was_cut()
    resume = re.search(r"resume with `opencode (.*)`", run.stderr)[1]
    resumed = opencode.execute([opencode.program, *resume.split()])
    assert (resumed.returncode, resumed.stdout) == (0, "Fixed.\n")
    assert corrections(model) == [0, 1]


@pytest.mark.parametrize("call", [SAME_CALL, Reply(calls=[Call("read", {"filePath": "missing.txt"})])])
def test_call_loop_is_corrected_then_stopped(opencode, model, call):
    model.script = lambda request: call
    run = install(opencode).run("Look around")
    assert run.returncode == 1
    assert "unstuck: Stopped the run" in run.stderr
    assert corrections(model)[:5] == [0, 0, 0, 0, 1]
    assert corrections(model)[-1] == 1
    assert len(model.requests) <= 9


def test_run_that_heeds_the_correction_succeeds_with_two_installs(opencode, model):
    opencode.skip_plugin_download(opencode.cwd / ".opencode")
    configure(opencode, colour="red")
    model.script = [*[SAME_CALL] * 4, Reply("Fixed.")]
    run = install(install(opencode), "--project").run("Look around")
    assert (run.returncode, run.stdout) == (0, "Fixed.\n"), run.stderr
    assert corrections(model) == [0, 0, 0, 0, 1]
    assert run.stderr.count("unstuck.toml") == 1


def test_healthy_run_is_untouched(opencode, model):
    model.script = [*HEALTHY_CALLS, Reply("All in order.")]
    run = install(opencode).run("Check each part")
    assert (run.returncode, run.stdout) == (0, "All in order.\n")
    assert "unstuck" not in run.stderr
    assert "[unstuck]" not in model.requests[-1].text
    wait_until(lambda: not daemons(opencode))


def test_killed_daemon_is_replaced_and_the_agent_carries_on(opencode, model):
    kill = replace(HEALTHY_CALLS[1], before=lambda: kill_daemon(opencode))
    model.script = [HEALTHY_CALLS[0], kill, HEALTHY_CALLS[2], *[SAME_CALL] * 4, Reply("Done.")]
    run = install(opencode).run("Check each part")
    assert (run.returncode, run.stdout) == (0, "Done.\n"), run.stderr
    assert run.stderr.count("The daemon") == 1
    assert corrections(model)[-2:] == [0, 1]


@pytest.mark.parametrize("loop", [SAME_CALL, THINKING_LOOP])
def test_subagent_is_stopped_alone_and_its_caller_is_told(opencode, model, loop):
    task = Call("task", {"description": "Look", "prompt": "Look around", "subagent_type": "general"})

    def script(request):
        if "Delegate this" not in request.text:
            return loop
        return Reply("Done.") if request.index else Reply(calls=[task])

    model.script = script
    run = install(opencode).run("Delegate this")
    assert (run.returncode, run.stdout) == (0, "Done.\n"), run.stderr
    assert "This subagent did not finish" in model.requests[-1].text
    assert CORRECTION not in model.requests[-1].text


def test_a_run_that_goes_on_after_a_stop_is_stopped_at_its_first_loop(opencode, model):
    model.script = lambda request: THINKING_LOOP
    server = Server(install(opencode))
    for stops, prompt in enumerate(["Fix the cache", "continue"], 1):
        server.prompt(prompt)
        wait_until(
            lambda n=stops: str(server.call(f"{server.session}/message")).count("Stopped the run") == n
        )
    assert corrections(model) == [0, 1, 1]
    assert model.requests[-1].was_cut()


def test_off_covers_subagents(opencode, model):
    task = Call("task", {"description": "Look", "prompt": "Look around", "subagent_type": "general"})
    model.script = [Reply("Hello."), Reply(calls=[task]), *[SAME_CALL] * 5, Reply("Nothing."), Reply("Done.")]
    server = Server(install(opencode))
    server.prompt("Say hello")
    assert "unstuck is off" in opencode.execute(["unstuck", "off"]).stdout
    server.prompt("Delegate this")
    assert corrections(model) == [0] * 9


def test_stands_down_under_a_supervisor(opencode, model):
    model.script = [*[SAME_CALL] * 5, Reply("Done.")]
    install(opencode).env["UNSTUCK_SUPERVISED"] = "1"
    assert opencode.run("Fix the cache").returncode == 0
    assert corrections(model) == [0] * 6
