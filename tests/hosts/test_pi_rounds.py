"""`/loop` and checkpoints in the released Pi."""

import json
import threading
from dataclasses import replace

from tests.hosts.adapters import (
    HEALTHY_CALLS,
    THINKING_LOOP,
    configure,
    corrections,
    install,
    kill_daemon,
)
from tests.hosts.pi_driver import Rpc, Terminal
from tests.hosts.rig import Call, HttpError, Repeat, Reply

ESCAPE = "\x1b"
FIELDS = {"level": "design", "scope": "the cache only", "state": "verified " * 40 + "so far", "next": "rerun"}


def test_print_mode_stays_open_until_the_judge_sees_sameness(pi, model):
    replies = ["CI is at 40%.", "CI is at 70%.", "Seven tenths of the checks are through."]
    model.script = [Reply(text) for text in replies]
    model.side = lambda request: Reply(["NEW", "Same."][request.index])
    run = install(pi).run("/loop 1s Check CI")
    assert (run.returncode, run.stdout) == (0, f"{replies[2]}\n"), run.stderr
    assert "Round 3 said the same" in run.stderr
    for number, request in enumerate(model.requests, 1):
        assert f"[loop, round {number}] Check CI" in str(request.messages[-1])
    assert [[reply in ask.text for reply in replies] for ask in model.side_requests] == [
        [True, True, False],
        [False, True, True],
    ]


def test_loop_goes_on_through_a_correction_a_retry_and_a_failing_judge(pi, model):
    configure(pi, rounds_max=3, retry_base_s=0.01)
    model.script = [THINKING_LOOP, Reply("Queued."), HttpError(503), Reply("Building."), Reply("Testing.")]
    model.side = lambda request: HttpError(400)
    run = install(pi).run("/loop Check CI")
    assert run.returncode == 0, run.stderr
    assert "limit of 3 rounds" in run.stderr
    assert corrections(model) == [0, 1, 1, 1, 1]
    assert len(model.side_requests) == 2


def test_equal_rounds_end_the_loop_without_a_judge(pi, model):
    model.script = [Reply("Waiting.")] * 2
    run = install(pi).run("/loop Check CI")
    assert (run.returncode, model.side_requests) == (0, []), run.stderr
    assert "Round 2 said the same" in run.stderr


def test_loop_that_is_stopped_fails(pi, model):
    model.script = [THINKING_LOOP] * 2
    run = install(pi).run("/loop Check CI")
    assert run.returncode == 1
    assert "The loop guard stopped the run" in run.stderr


def test_loop_ends_with_its_daemon_but_the_round_finishes(pi, model):
    model.script = [replace(HEALTHY_CALLS[0], before=lambda: kill_daemon(pi)), Reply("CI is green.")]
    run = install(pi).run("/loop Check CI")
    assert (run.returncode, run.stdout) == (1, "CI is green.\n")
    assert "The loop has ended with the daemon" in run.stderr


def test_loop_is_queued_behind_a_turn_and_shown_in_the_footer(pi, model):
    queued = threading.Event()
    model.script = [Reply("Hello.", before=lambda: queued.wait(60)), Reply("CI is at 40%.")]
    rpc = Rpc(install(pi))
    rpc.send("prompt", message="Say hello")
    rpc.until(type="turn_start")
    rpc.send("get_state")
    rpc.until(command="get_state")
    assert "queued" in rpc.command("/loop 1h Check CI")
    queued.set()
    rpc.until(type="agent_settled")
    rpc.until(type="agent_settled")
    assert "Loop round 1" in rpc.command("/loop")
    rpc.command("/loop stop")
    assert rpc.footer("unstuck-loop") == ["↻ loop queued", "↻ loop 1", None]


def test_checkpoint_is_asked_for_kept_whole_and_shown(pi, model):
    configure(pi, intervals=[2, 10])
    model.script = [
        *HEALTHY_CALLS[:2],
        Reply(calls=[Call("checkpoint", FIELDS | {"scope": "one\ntwo"})]),
        Reply(calls=[Call("checkpoint", FIELDS)]),
        Reply("Done."),
    ]
    rpc = Rpc(install(pi))
    rpc.prompt("Check each part")
    assert [request.text.count("Step back") for request in model.requests] == [0, 0, 1, 1, 1]
    assert "scope must be on one line" in model.requests[3].text
    assert json.loads(model.requests[4].messages[-2]["tool_calls"][0]["function"]["arguments"]) == FIELDS
    count, *fields = [record["widgetLines"] for record in rpc.seen if "widgetLines" in record][-1]
    assert count.startswith("Decisions: 5/12 · Checkpoint at decision ")
    assert fields == [
        "Level: design",
        "Scope: the cache only",
        f"State: {FIELDS['state'][:159]}…",
        "Next: rerun",
    ]


def test_reorientation_never_reopens_a_finished_run(pi, model):
    configure(pi, intervals=[2])
    model.script = [HEALTHY_CALLS[0], Reply("Done.")]
    assert install(pi).run("Check").stdout == "Done.\n"


def test_terminal_shows_it_all_and_escape_stops_the_loop(pi, model):
    slow = Reply(text=Repeat("Slowly. ", pause_s=1))
    model.script = [Reply(calls=[Call("checkpoint", FIELDS)]), THINKING_LOOP, Reply("CI is at 40%."), slow]
    terminal = Terminal(install(pi))
    terminal.expect("unstuck.ts")
    terminal.enter("/loop 1h Check CI")
    for text in ("↻ loop 1", "Scope: the cache only", "appear to be stuck", "unstuck: corrected", "at 40%."):
        terminal.expect(text)
    terminal.enter("/loop status")
    terminal.expect("Loop round 1")
    terminal.press(ESCAPE)
    terminal.expect("The loop has ended. Stopped on request.")
    terminal.enter("/loop Check again")
    terminal.expect("Slowly.")
    terminal.press(ESCAPE)
    terminal.expect("The round was interrupted.")
