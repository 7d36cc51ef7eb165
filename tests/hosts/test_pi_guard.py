"""The loop guard in the released Pi."""

import json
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
from tests.hosts.pi_driver import Rpc, write_loader
from tests.hosts.rig import Call, Repeat, Reply

SHORT_LOOP = Reply("Done.", thinking=Repeat(LOOPED, times=150, pause_s=0))


@pytest.mark.parametrize(("loop", "json_mode"), [(THINKING_LOOP, False), (TEXT_LOOP, True)])
def test_stream_loop_is_cut_corrected_then_stopped(pi, model, loop, json_mode):
    model.script = [loop, loop]
    run = install(pi).run("Fix the cache", stream=json_mode)
    assert run.returncode == 1
    assert "unstuck: Stopped the run" in run.stderr
    assert [request.was_cut() for request in model.requests] == [True, True]
    assert corrections(model) == [0, 1]
    assert "Fix the cache" in model.requests[1].text
    assert LOOPED not in model.requests[1].text
    saved = [json.loads(line) for line in pi.transcripts()[0].read_text().splitlines()]
    assert [entry["display"] for entry in saved if entry["type"] == "custom_message"] == [True]
    stop, correction = journal(pi)
    assert (stop["type"], correction["outcome"], stop["host"]) == ("stopped", "looped-again", "pi")
    assert (stop["session"], stop["transcript"]) == (saved[0]["id"], str(pi.transcripts()[0]))


def test_run_that_heeds_the_correction_succeeds(pi, model):
    # With no pause, the response may be over before the verdict comes.
    model.script = [replace(SHORT_LOOP, calls=SAME_CALL.calls), HEALTHY_CALLS[0], Reply("Fixed.")]
    run = install(pi).run("Fix the cache")
    assert (run.returncode, run.stdout) == (0, "Fixed.\n"), run.stderr
    assert corrections(model) == [0, 1, 1]
    assert [entry["outcome"] for entry in journal(pi)] == ["recovered"]


@pytest.mark.parametrize("call", [SAME_CALL, Reply(calls=[Call("no_such_tool", {})])])
def test_call_loop_is_corrected_then_stopped(pi, model, call):
    model.script = lambda request: call
    run = install(pi).run("Look around")
    assert run.returncode == 1
    assert "unstuck: Stopped the run" in run.stderr
    assert corrections(model)[:5] == [0, 0, 0, 0, 1]
    assert corrections(model)[-1] == 1
    assert len(model.requests) <= 9


def test_healthy_run_is_untouched(pi, model):
    model.script = [*HEALTHY_CALLS, Reply("All in order.")] * 2
    pi.run("Check each part")
    run = install(pi).run("Check each part")
    assert (run.returncode, run.stdout, run.stderr) == (0, "All in order.\n", "")
    bare, guarded = (model.requests[index].messages[1:] for index in (8, 17))
    assert [message["content"] for message in guarded] == [message["content"] for message in bare]
    wait_until(lambda: not daemons(pi))


def test_killed_daemon_is_replaced_and_the_agent_carries_on(pi, model):
    kill = replace(HEALTHY_CALLS[1], before=lambda: kill_daemon(pi))
    model.script = [HEALTHY_CALLS[0], kill, HEALTHY_CALLS[2], THINKING_LOOP, Reply("Done.")]
    run = install(pi).run("Check each part")
    assert (run.returncode, run.stdout) == (0, "Done.\n"), run.stderr
    assert run.stderr.count("The daemon") == 1
    assert corrections(model) == [0, 0, 0, 0, 1]


def test_missing_daemon_is_reported_once(pi, model):
    write_loader(pi, 'daemon: ["./no-such-program"]')
    model.script = [HEALTHY_CALLS[0], SHORT_LOOP]
    run = pi.run("Check each part")
    assert (run.returncode, run.stdout) == (0, "Done.\n")
    (warning,) = run.stderr.splitlines()
    assert "could not start" in warning


def test_repeated_runs_are_corrected_before_print_mode_exits(pi, model):
    same = Reply("The build fails in the linker, and I have changed nothing.")
    model.script = lambda request: Reply("Another way.") if CORRECTION in request.text else same
    run = install(pi).execute([*pi.argv("Fix the build"), "continue", "continue"])
    assert (run.returncode, run.stdout) == (0, "Another way.\n"), run.stderr
    assert corrections(model) == [0, 0, 0, 1]


def test_footer_and_commands_follow_the_state(pi, model):
    model.script = [Reply("Hello."), THINKING_LOOP, THINKING_LOOP, SHORT_LOOP, THINKING_LOOP, Reply("Done.")]
    rpc = Rpc(install(pi))
    rpc.prompt("Say hello")
    assert (rpc.footer("unstuck"), rpc.notices) == ([], [])
    rpc.prompt("Fix the cache")
    rpc.until(type="agent_settled")
    assert "unstuck is stopped" in rpc.command("/unstuck status")
    assert rpc.footer("unstuck") == ["unstuck: corrected", "unstuck: stopped"]
    assert "is watching" in rpc.command("/unstuck reset")
    assert rpc.footer("unstuck")[-1] is None
    assert "unknown setting" in rpc.command("/unstuck colour=red")
    assert "Set policy" in rpc.command("/unstuck policy=stop")
    assert "unstuck is off" in rpc.command("/unstuck off")

    kill_daemon(pi)
    rpc.until(method="notify")
    rpc.prompt("Think at length")
    assert not model.requests[3].was_cut()
    rpc.command("/unstuck on")
    rpc.prompt("Think again")
    assert "unstuck is stopped" in rpc.command("/unstuck")
    rpc.prompt("Write the summary")
    assert rpc.footer("unstuck")[-2:] == ["unstuck: stopped", None]


def test_new_session_starts_afresh_with_one_daemon(pi, model):
    rpc = Rpc(install(pi))
    rpc.command("/unstuck off")
    rpc.send("new_session")
    rpc.until(type="response", command="new_session")
    assert "unstuck is watching" in rpc.command("/unstuck status")
    wait_until(lambda: len(daemons(pi)) == 1)
    rpc.process.kill()
    wait_until(lambda: not daemons(pi))


def test_invalid_settings_file_is_reported_once(pi, model):
    configure(pi, colour="red")
    model.script = [HEALTHY_CALLS[0], Reply("Done.")]
    run = install(pi).run("Check")
    assert run.returncode == 0
    (warning,) = run.stderr.splitlines()
    assert "unstuck.toml" in warning
    assert "colour" in warning


def test_user_and_project_installs_guard_once(pi, model):
    model.script = [THINKING_LOOP, Reply("Done.", before=lambda: counts.append(len(daemons(pi))))]
    counts = []
    run = install(install(pi), "--project").run("Fix the cache", "--approve")
    assert run.returncode == 0, run.stderr
    assert (corrections(model), counts) == ([0, 1], [1])


def test_stands_down_under_a_supervisor(pi, model):
    model.script = [SHORT_LOOP]
    install(pi).env["UNSTUCK_SUPERVISED"] = "1"
    run = pi.run("Fix the cache", "--no-unstuck-retry")
    assert (run.returncode, run.stdout, run.stderr) == (0, "Done.\n", "")


SUBAGENT = """
import { createAgentSession, SessionManager } from "@earendil-works/pi-coding-agent";
export default (pi) => pi.registerTool({
  name: "delegate", label: "Delegate", description: "Runs a subagent", parameters: { type: "object" },
  async execute() {
    const { session } = await createAgentSession({ sessionManager: SessionManager.inMemory() });
    await session.bindExtensions({});
    await session.prompt("You are the subagent");
    session.dispose();
    return { content: [{ type: "text", text: "The subagent has ended." }], details: {} };
  },
});
"""


def test_subagent_is_a_session_of_its_own(pi, model):
    pi.write(".pi/agent/extensions/delegate.ts", SUBAGENT)
    delegate, counts = Reply(calls=[Call("delegate", {})]), []
    done = Reply("Done.", before=lambda: counts.append(len(daemons(pi))))
    model.script = [delegate, THINKING_LOOP, THINKING_LOOP, delegate, done, THINKING_LOOP, Reply("Done.")]
    run = install(pi).run("Delegate this")
    assert (run.returncode, run.stdout) == (0, "Done.\n"), run.stderr
    assert "In a subagent: Stopped the run" in run.stderr
    assert corrections(model) == [0, 0, 1, 0, 0, 0, 1]
    assert counts == [2], "the first subagent left its daemon behind"


def test_off_covers_subagents(pi, model):
    pi.write(".pi/agent/extensions/delegate.ts", SUBAGENT)
    looping = Reply(thinking=Repeat(LOOPED, times=60), text="Nothing.")
    model.script = [Reply(calls=[Call("delegate", {})]), looping, Reply("Done.")]
    rpc = Rpc(install(pi))
    rpc.command("/unstuck off")
    rpc.prompt("Delegate this")
    assert (corrections(model), journal(pi)) == ([0, 0, 0], [])
