import json

import pytest

from tests.daemon.server.harness import Bench, gist
from tests.support import LOOP, message
from unstuck.server.peer import Peer
from unstuck.server.table import MAX_SESSIONS
from unstuck.session.session import Session
from unstuck_protocol.framing import Lines

CIRCLES = {"session": "s", "channel": "thinking", "text": LOOP}


@pytest.fixture
def asked():
    bench = Bench(policy_decide=True)
    bench.send("prompt", session="s", text="Deploy.")
    (question,) = bench.send("stream/delta", **CIRCLES)
    return bench, question


def test_reports_wait_for_the_hosts_policy_and_the_rest_does_not(asked):
    bench, question = asked
    told = [question["params"][key] for key in ("session", "corrections", "streaming", "default")]
    assert (question["method"], told) == ("policy/decide", ["s", 0, True, "correct"])
    assert bench.send("stream/delta", **CIRCLES) + bench.send("turn/end", "held", session="s") == []
    assert gist(
        bench.send("turn/end", "other", session="t") + bench.send("session/status", "x", session="s")
    ) == [
        "other",
        "x",
    ]
    assert gist(bench.answer(question, result={"action": "stop"})) == ["detected", "stopped", "held"]


@pytest.mark.parametrize(
    "reply", [{"error": {"code": 1, "message": "no"}}, {"result": {"action": "nuke"}}, {"result": None}]
)
def test_a_failed_answer_leaves_the_default(asked, reply):
    bench, question = asked
    assert gist(bench.answer(question, **reply)) == ["detected", "corrected"]


def test_a_late_answer_leaves_the_default(asked):
    bench, question = asked
    assert bench.answer(question, Peer(Lines()), result={"action": "stop"}) + bench.wait(1.9) == []
    assert gist(bench.wait(0.2)) == ["detected", "corrected"]
    assert bench.answer(question, result={"action": "stop"}) == []


@pytest.mark.parametrize("action", ["off", "pause", "reset"])
def test_a_control_withdraws_the_question(asked, action):
    bench, question = asked
    bench.send("turn/end", "held", session="s")
    assert gist(bench.send("session/control", "ack", session="s", action=action))[-2:] == ["held", "ack"]
    assert bench.answer(question, result={"action": "stop"}) + bench.wait(5) == []


def test_a_flood_behind_a_question_ends_the_wait(asked):
    bench, _ = asked
    output = [bench.send("stream/delta", **CIRCLES | {"text": "x" * 2**20}) for _ in range(32)]
    assert list(map(gist, output)) == [[]] * 31 + [["detected", "corrected"]]


def test_a_batch_is_answered_whole_after_the_question():
    bench = Bench(policy_decide=True)
    batch = [
        message("stream/delta", **CIRCLES),
        message("stream/end", session="s"),
        message("turn/end", session="s"),
    ]
    (question,) = bench.write([{**item, "id": id} for id, item in enumerate(batch)])
    (replies,) = bench.answer(question, result={"action": "notify"})
    assert [len(reply["result"]["events"]) for reply in replies] == [1, 0, 0]


@pytest.mark.parametrize(
    ("reply", "outcome", "then"),
    [
        ({"result": {"same": True}}, "In other words: no change.", "rounds-stopped"),
        ({"result": {"same": False}}, "CI at 70%", "round"),
        ({"error": {"code": 1, "message": "no model"}}, "CI at 70%", "round"),
        (None, "CI at 70%", "round"),
    ],
)
def test_the_hosts_judge_is_asked_once_a_round(reply, outcome, then):
    bench = Bench(rounds_compare=True)
    bench.send("rounds/start", session="s", text="Check CI.")
    assert gist(bench.send("run/end", session="s", outcome="No change.")) == ["round"]
    (question,) = bench.send("run/end", session="s", outcome=outcome)
    assert (question["method"], question["params"]) == ("rounds/compare", {"session": "s", "round": 2})
    assert gist(bench.answer(question, **reply) if reply else bench.wait(61)) == [then]


def test_equal_rounds_need_no_judge():
    bench = Bench(rounds_compare=True)
    bench.send("rounds/start", session="s", text="Check CI.")
    bench.send("run/end", session="s", outcome="No change.")
    assert gist(bench.send("run/end", session="s", outcome="No change.")) == ["rounds-stopped"]


@pytest.fixture
def comparing():
    bench = Bench(rounds_compare=True)
    bench.send("rounds/start", session="s", text="Check CI.")
    bench.send("run/end", session="s", outcome="CI at 40%")
    (question,) = bench.send("run/end", session="s", outcome="CI at 70%")
    return bench, question


def test_closing_does_not_wait_and_so_cannot_undo_a_later_request(comparing):
    bench, question = comparing
    assert bench.send("session/close", session="s") == []
    bench.send("session/control", session="s", action="off")
    assert bench.answer(question, result={"same": False}) + bench.wait(61) == []
    assert bench.hub.table.entries["s"].session.view.state == "off"


def test_what_was_streamed_in_a_pause_is_not_judged_after_it(comparing):
    bench, question = comparing
    bench.send("session/control", session="s", action="pause")
    bench.send("stream/delta", **CIRCLES)
    bench.send("session/control", session="s", action="resume")
    assert gist(bench.answer(question, result={"same": True})) == ["rounds-stopped"]


def test_a_round_queues_behind_a_turn_that_began_during_the_question(comparing):
    bench, question = comparing
    bench.send("prompt", session="s", text="How far is it?")
    assert bench.answer(question, result={"same": False}) + bench.wait(1) == []
    assert gist(bench.send("run/end", session="s", outcome="Nearly there.")) == ["round"]


def test_nothing_more_is_taken_from_a_host_that_does_not_read():
    bench = Bench()
    bench.send(
        "checkpoint/record", session="s", **dict.fromkeys(["level", "scope", "state", "next"], "x" * 50_000)
    )
    frames = iter([json.dumps({**message("session/status", session="s"), "id": 1}).encode()] * 100)
    bench.router.receive(bench.peer, frames, bench.clock.now)
    assert (len(bench.output()), len(list(frames))) == (6, 94)


def test_a_timers_event_goes_to_the_last_reporter_or_waits_for_one():
    bench, second = Bench(), Peer(Lines())
    bench.send("rounds/start", session="s", text="Check CI.", pause_s=60)
    bench.send("run/end", peer=second, session="s", outcome="CI at 40%")
    assert (bench.wait(60), gist(bench.output(second))) == ([], ["round"])
    bench.send("run/end", peer=second, session="s", outcome="CI at 70%")
    second.connected = False
    assert bench.wait(60) + bench.send("session/status", session="s") == []
    assert gist(bench.wait(0)) == ["round"]


def test_idle_sessions_expire_but_not_those_that_hold_something():
    bench = Bench({"wait_for_quota": True}, retry=True)
    bench.send("turn/end", session="idle")
    bench.send("rounds/start", session="rounds", text="Check CI.", pause_s=86_400)
    bench.send("run/end", session="retry", error="Usage limit reached. Try again in 5 hours.")
    bench.send("session/control", session="off", action="off")
    bench.send("session/configure", session="tuned", settings={"repeats": 4})
    entries = bench.hub.table.entries
    bench.wait(3500)
    assert "idle" in entries
    bench.wait(4 * 3600)
    assert list(entries) == ["rounds", "retry", "off", "tuned"]
    bench.wait(2 * 3600)
    assert list(entries) == ["rounds", "off", "tuned"]


def test_a_session_that_only_its_settings_switch_off_expires():
    bench = Bench({"enabled": False})
    bench.send("turn/end", session="s")
    bench.wait(3600)
    assert bench.hub.table.entries == {}


def test_sessions_past_the_limit_are_refused_and_the_others_go_on():
    bench = Bench()
    for number in range(MAX_SESSIONS):
        bench.send(
            "session/configure" if number else "turn/end", session=str(number), settings={"repeats": 4}
        )
    assert bench.send("turn/end", 1, session="one more")[0]["error"]["code"] == -32000
    assert gist(bench.send("stream/delta", **CIRCLES | {"session": "0"})) == ["detected", "corrected"]
    bench.wait(3600)
    assert "result" in bench.send("turn/end", 1, session="one more")[0]


def test_a_fault_in_one_session_is_an_error_that_quotes_nothing(monkeypatch):
    bench = Bench()
    with monkeypatch.context() as patch:
        patch.setattr(Session, "handle", lambda _, report, now: {}[report.text])
        (reply,) = bench.send("prompt", 1, session="s", text="secret")
    assert reply["error"]["code"] == -32603
    assert "KeyError" in repr(bench.logged)
    assert "secret" not in repr([reply, bench.logged])
    assert gist(bench.send("stream/delta", **CIRCLES)) == ["detected", "corrected"]
