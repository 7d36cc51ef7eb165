import pytest

from tests.clients.run.fake_launcher import HANG, Run
from tests.clients.streams.records import CONVERSATION, WRITERS, Claude, ClaudePartial, report
from unstuck.session.session import Session
from unstuck_clients.routes.run.launcher import Exited, Output

RUMINATION = "I should check the cache once more before I go on with anything else. " * 200
SCRIPT = ["./agent.sh"]


def looping(host):
    return [*host.start(), *host.same_calls(30), HANG]


def calls_until_detected():
    host = Claude()
    return next(n for n in range(30) if Run(SCRIPT, host.start() + host.same_calls(n) + [HANG]).status)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_loop_is_corrected_once_and_then_stopped(writer):
    run = Run(writer.argv, looping(writer()))
    assert (run.status, run.types) == (3, ["detected", "corrected", "detected", "stopped"])
    assert CONVERSATION in run.launches[1].argv
    assert run.launches[1].argv[-1] == run.events[1].message


@pytest.mark.parametrize("writer", WRITERS)
def test_an_agent_that_answers_goes_on_repeating(writer):
    host = writer()
    reasons = ("unstuck: deliberate, " + "so " * turn + "they are on their way" for turn in range(20))
    calls = [each for reason in reasons for each in host.call(f"cat notes.txt # {reason}", "No such file")]
    run = Run(host.argv, looping(host), host.start() + host.same_calls(2) + calls + host.answer())
    assert (run.status, run.types) == (0, ["detected", "corrected", "deliberate", "notice"])


def test_a_corrected_agent_may_succeed():
    host = Claude()
    run = Run(host.argv, looping(host), host.start() + host.answer())
    assert (run.status, run.types) == (0, ["detected", "corrected"])


def test_a_correction_is_forgiven_after_much_progress():
    host = Claude()
    words = [a + b + c for a in ("ra", "mo", "ki", "su") for b in ("len", "dat", "pox") for c in "aeiou"]
    work = [each for word in words for each in host.call(f"cat {word}.py", f"class {word}: pass")]
    run = Run(host.argv, looping(host), host.start() + work + looping(host)[1:], host.start() + host.answer())
    assert (run.status, run.types.count("corrected")) == (0, 2)


@pytest.mark.parametrize("argv", [SCRIPT, [*Claude.argv, "--no-session-persistence"]])
def test_what_cannot_be_resumed_is_stopped_at_once(argv):
    run = Run(argv, looping(Claude()), restart=True)
    assert (run.status, run.types, len(run.launches)) == (3, ["detected", "stopped"], 1)


@pytest.mark.parametrize(
    "resumed", [[Output(b"No such session", True), Exited(1)], FileNotFoundError(2, "Gone")]
)
def test_a_resume_that_fails_is_a_stop(resumed):
    run = Run(Claude.argv, looping(Claude()), resumed)
    assert (run.status, run.rule) == (3, run.events[0].detection.kind)


def test_plain_text_is_resumed_by_a_template():
    run = Run(SCRIPT, [RUMINATION.encode(), HANG], resume_with=["llm", "--say={message}"])
    assert run.launches[1].argv == ["llm", f"--say={run.events[1].message}"]
    assert (run.status, len(run.launches)) == (3, 2)


def test_what_is_said_on_stderr_is_not_the_models():
    assert Run(SCRIPT, [Output(RUMINATION.encode(), stderr=True)]).events == []


@pytest.mark.parametrize("argv", [Claude.argv, SCRIPT])
def test_an_agent_that_finishes_by_itself_is_left_alone(argv):
    host = Claude()
    run = Run(argv, [*host.start(), *host.same_calls(calls_until_detected()), 0.2, *host.answer(), 60])
    assert (run.status, run.launcher.signals, run.types) == (0, [], ["detected"])
    assert run.events[0].action == "notify"


def test_success_does_not_excuse_a_loop_that_went_on():
    host = Claude()
    assert Run(SCRIPT, [host.start() + host.same_calls(30) + host.answer()]).status == 3


def test_an_agent_that_speaks_again_after_finishing_is_not_left_unguarded():
    host = Claude()
    steps = host.start() + host.same_calls(calls_until_detected()) + host.answer() + host.say("And more.")
    assert Run(SCRIPT, [*steps, HANG]).status == 3


def test_success_does_not_excuse_a_response_that_was_the_loop():
    host = ClaudePartial()
    assert Run(SCRIPT, [host.start() + host.answer(RUMINATION)]).status == 3


def test_success_claimed_on_being_ended_is_not_believed():
    host = Claude()
    steps = [*host.start(), *host.same_calls(calls_until_detected()), HANG]
    assert Run(SCRIPT, steps, last_steps=[*host.end(), Exited(0)]).status == 3


@pytest.mark.parametrize(("takes", "ended_at"), [(4, 4.0), (HANG, 10.0)])
def test_a_parallel_call_gets_time_to_finish(takes, ended_at):
    host = Claude()
    last, slow = host.tool_use("cat notes.txt"), host.tool_use("make")
    steps = host.start() + host.same_calls(calls_until_detected() - 1) + host.message(last, slow)
    run = Run(SCRIPT, [*steps, *host.result(last, "No such file"), takes, *host.result(slow, "Built"), HANG])
    assert run.launches[0].ended_at == ended_at


def test_weak_evidence_never_stops_what_cannot_be_resumed():
    search = [
        report(
            "tool/result", name="grep", args={"pattern": "needle", "path": path}, result="No matches found"
        )
        for path in ("src", "lib", "docs", "test", "tools", "vendor")
    ]
    run = Run(SCRIPT, [*search, 60])
    assert (run.status, run.launcher.signals) == (0, [])
    assert {(event.detection.evidence, event.action) for event in run.events} == {("weak", "notify")}


def test_watch_only_ends_nothing():
    run = Run(Claude.argv, looping(Claude()), settings={"watch_only": True})
    assert (run.status, run.launcher.signals, set(run.types)) == (0, [], {"detected"})


def test_subagents_that_make_the_same_call_do_not_add_up():
    host = Claude()
    calls = [each for n in range(20) for each in host.same_calls(1, parent=f"helper{n}")]
    assert Run(host.argv, host.start() + calls + host.answer()).events == []


def test_loops_in_fresh_subagents_still_lead_to_a_stop():
    host = Claude()
    run = Run(host.argv, *([*host.start(), *host.same_calls(30, parent=name), HANG] for name in "ab"))
    assert (run.status, len(run.launches)) == (3, 2)
    assert "subagent" in run.launches[1].argv[-1]


def test_runs_in_protocol_messages_are_judged_as_they_end():
    again = [report("prompt", text="continue"), report("run/end", error="The schema is invalid"), 60]
    run = Run(SCRIPT, again * 10)
    assert (run.status, run.rule) == (3, "repeated_run_error")
    assert run.launches[0].ended_at <= 180


def test_checkpoint_questions_are_delivered_by_resuming_if_asked_for():
    host = Claude()
    work = [*host.start(), *host.call("ls", "a"), *host.call("pwd", "/"), HANG]
    run = Run(
        host.argv, work, host.start() + host.answer(), settings={"checkpoints": True, "intervals": (2, 9)}
    )
    assert (run.status, run.types) == (0, ["reorient"])
    assert run.launches[1].argv[-1] == run.events[0].message


def test_a_fault_of_ours_leaves_the_command_alone_and_is_told_once(monkeypatch):
    monkeypatch.setattr(Session, "handle", lambda *_: 1 / 0)
    run = Run(Claude.argv, [*looping(Claude()), Exited(7)])
    assert (run.status, run.launcher.signals, run.types) == (7, [], ["notice"])
    assert Run(Claude.argv, looping(Claude()), max_time_s=60).rule == "max_time"
