"""What other extensions and distributions rely on: the bus, and the factory's options."""

import json

from tests.hosts.adapters import HEALTHY_CALLS, LOOPED, SAME_CALL, THINKING_LOOP, corrections, install
from tests.hosts.pi_driver import Rpc, write_loader
from tests.hosts.rig import Repeat, Reply

SHORT_LOOP = Reply("Done.", thinking=Repeat(LOOPED, times=150, pause_s=0))
# Its name sorts first, so its control comes before the guard has a session.
NEIGHBOUR = """
import { appendFileSync } from "node:fs";
export default (pi) => {
  const control = (action, version = 1) =>
    pi.events.emit("anti-repeat:control", { version, action, source: "me" });
  pi.events.on("anti-repeat", (event) => appendFileSync("bus.jsonl", JSON.stringify(event) + "\\n"));
  pi.on("session_start", () => control("pause"));
  pi.registerCommand("control", { handler: async (action) => {
    control(action);
    control("pause", 2);
    control("explode");
    pi.events.emit("anti-repeat:control", null);
  } });
  pi.registerCommand("inject", { handler: async (text) => pi.sendUserMessage(text) });
};
"""
# Keeps a copy of all that the daemon is sent.
TAPPED = 'daemon: ["sh", "-c", "tee sent.jsonl | python -P -m unstuck_clients serve"]'


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_other_extensions_hear_events_and_send_controls(pi, model):
    pi.write(".pi/agent/extensions/a-neighbour.ts", NEIGHBOUR)
    model.script = [SHORT_LOOP, THINKING_LOOP, Reply("Fixed."), THINKING_LOOP]
    rpc = Rpc(install(pi))
    rpc.prompt("Think at length")
    assert "unstuck is paused" in rpc.command("/unstuck")
    rpc.command("/control resume")
    rpc.prompt("Fix the cache")
    rpc.until(type="agent_settled")
    rpc.prompt("/inject Now do something else entirely")
    for line in ("/control reset", "/unstuck off", "/unstuck on"):
        rpc.command(line)
    events = lines(pi.cwd / "bus.jsonl")
    types = ["detected", "corrected", "detected", "stopped", "reset", "disabled", "enabled"]
    assert [event["type"] for event in events] == types
    assert {event["version"] for event in events} == {1}
    assert [event["epoch"] for event in events] == [2, 2, 2, 2, 3, 3, 3]
    assert all(event["detection"]["reason"] for event in events[:4])


def test_no_deltas_are_forwarded_while_off_or_paused_and_a_run_after_a_stop_is_guarded(pi, model):
    pi.write(".pi/agent/extensions/a-neighbour.ts", NEIGHBOUR)
    write_loader(pi, f'{TAPPED}, enabled: false, policy: () => "stop"')
    model.script = [Reply("While off."), Reply("While paused."), THINKING_LOOP, THINKING_LOOP]
    rpc = Rpc(pi)
    rpc.prompt("Say one thing")
    assert "paused" in rpc.command("/unstuck on")
    rpc.prompt("Say another thing")
    rpc.command("/control resume")
    rpc.prompt("Fix the cache")
    rpc.prompt("continue")
    assert model.requests[3].was_cut()
    assert "stopped" in rpc.command("/unstuck")
    sent = lines(pi.cwd / "sent.jsonl")
    assert {each["params"]["text"] for each in sent if each.get("method") == "stream/delta"} == {LOOPED}


def test_options_replace_the_names_policy_message_and_continuation(pi, model):
    write_loader(
        pi,
        """command: "guard", status: "mine", notify: false,
        policy: ({ corrections, activeResponse }) => (activeResponse && corrections < 2 ? "correct" : "stop"),
        message: (detection) => `Try another way (${detection.evidence}).`,
        isContinuation: (text) => text.startsWith("Onward")""",
    )
    model.script = [THINKING_LOOP, THINKING_LOOP, Reply("Fixed."), THINKING_LOOP]
    rpc = Rpc(pi)
    rpc.prompt("Fix the cache")
    rpc.until(type="agent_settled")
    rpc.until(type="agent_settled")
    rpc.prompt("Onward to the parser and its tests")
    assert rpc.notices == []
    assert "/guard on" in rpc.command("/guard off")
    assert model.requests[-1].text.count("Try another way (strong).") == 2
    assert rpc.footer("mine") == ["unstuck: corrected", "unstuck: stopped", None]


def test_detectors_are_tuned_and_failing_options_leave_the_defaults(pi, model):
    write_loader(
        pi,
        """command: false, status: false, detectors: { reasoning: false, call_repeats: 3 },
        policy: () => "explode", message: () => { throw new Error("broken"); }""",
    )
    long_thought = Reply(thinking=SHORT_LOOP.thinking, calls=HEALTHY_CALLS[0].calls)
    model.script = [long_thought, *[SAME_CALL] * 3, Reply("Done.")]
    rpc = Rpc(pi)
    rpc.prompt("Look around")
    assert corrections(model) == [0, 0, 0, 0, 1]
    assert sum("so the default holds" in notice for notice in rpc.notices) == 2
    assert not any(record.get("method") == "setStatus" for record in rpc.seen)
    rpc.send("get_commands")
    names = [command["name"] for command in rpc.until(command="get_commands")["data"]["commands"]]
    assert "loop" in names
    assert "unstuck" not in names


def test_invalid_options_throw_when_pi_loads_them(pi, model):
    write_loader(pi, "detectors: { reasoning: { repeats: 1 } }")
    run = pi.run("Say hello")
    assert run.returncode == 1
    assert "invalid setting repeats" in run.stderr
