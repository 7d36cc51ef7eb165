"""The real daemon, as a host meets it."""

import json
import signal
import subprocess

import pytest

from tests.support import LOOP, UNSTUCK, Daemon, fresh_prose, message, types


@pytest.fixture(scope="module")
def shared():
    with Daemon() as daemon:
        yield daemon


@pytest.fixture
def daemon(tmp_path):
    with Daemon(cwd=tmp_path) as daemon:
        yield daemon


def serve(data, *options):
    return subprocess.run([UNSTUCK, "serve", *options], input=data, capture_output=True, check=True).stdout


def test_interleaved_sessions_get_their_own_verdicts(daemon):
    texts = {"stuck": LOOP, "fine": fresh_prose(2000)}
    for response in ("r1", "r2"):
        for start in range(0, len(LOOP), 16):
            for session, text in texts.items():
                piece = text[start : start + 16]
                daemon.notify(
                    "stream/delta", session=session, channel="thinking", text=piece, response=response
                )
    events = daemon.events()
    assert [(event["session"], event["type"], event["response"], event["version"]) for event in events] == [
        ("stuck", "detected", "r1", 1),
        ("stuck", "corrected", "r1", 1),
        ("stuck", "detected", "r2", 1),
        ("stuck", "stopped", "r2", 1),
    ]
    daemon.notify("session/close", session="stuck")
    assert [item["session"] for item in daemon.result("sessions/list")["sessions"]] == ["fine"]


def test_a_report_with_an_id_gets_its_events_as_the_result(shared):
    result = shared.result("stream/delta", session="sync", channel="thinking", text=LOOP)
    assert (types(result["events"]), shared.events()) == (["detected", "corrected"], [])


def test_halves_of_an_emoji_are_not_lost(shared):
    flood = "🙂" * 6000
    shared.notify("stream/delta", session="whole", channel="thinking", text=flood)
    for text in ["\ud83d", *["\ude42\ud83d"] * 5999, "\ude42"]:
        shared.notify("stream/delta", session="halves", channel="thinking", text=text)
    whole, _, halves, _ = shared.events()
    assert halves["detection"] == whole["detection"]


def test_a_lone_surrogate_can_be_echoed(shared):
    assert shared.result("session/status", session="\ud83d")["session"] == "\ud83d"


@pytest.mark.parametrize(
    ("line", "id", "code"),
    [
        (b"{oops", None, -32700),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "\xff"}', None, -32700),
        (b'{"jsonrpc": "2.0", "id": NaN, "method": "x"}', None, -32700),
        (b"[" * 200_000, None, -32700),
        (b"[]", None, -32600),
        (b"[" + b"1," * 10_000 + b"1]", None, -32600),
        (b"7", None, -32600),
        (b'{"id": 1, "method": "shutdown"}', 1, -32600),
        (b'{"jsonrpc": "2.0", "method": 1, "params": "bar"}', None, -32600),
        (b'{"jsonrpc": "2.0", "id": [1], "method": "shutdown"}', None, -32600),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "prompt", "params": 3}', 1, -32600),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "dance"}', "a", -32601),
        (b'{"jsonrpc": "2.0", "id": null, "method": "prompt"}', None, -32602),
        (b'{"jsonrpc": "2.0", "id": 0, "method": "prompt", "params": ["s", "hi"]}', 0, -32602),
        (b'{"jsonrpc": "2.0", "id": 1.5, "method": "turn/end", "params": {"session": 1}}', 1.5, -32602),
    ],
    ids=range(15),
)
def test_a_bad_line_gets_an_error_and_the_daemon_goes_on(shared, line, id, code):
    shared.write(line + b"\n")
    reply = shared.read()
    assert (reply["id"], reply["error"]["code"]) == (id, code)
    assert shared.result("error/classify", message="Overloaded") == {
        "class": "transient",
        "retry": True,
        "retry_after_s": None,
    }


def test_notifications_and_stray_responses_are_never_answered(shared):
    shared.write(b"\r\n\n")
    shared.notify("dance")
    shared.notify("stream/delta", session="s", channel="smell", text="")
    shared.write([message("turn/end", session="s")])
    shared.write({"jsonrpc": "2.0", "id": "nobody asked", "result": 1})
    shared.call("sessions/list")
    assert shared.heard == []


def test_a_batch(shared):
    end = message("turn/end", session="s")
    shared.write([{**end, "id": "a"}, end, 1, {**message("dance"), "id": None}])
    replies = shared.read()
    assert replies[0] == {"jsonrpc": "2.0", "id": "a", "result": {"events": []}}
    assert [reply["error"]["code"] for reply in replies[1:]] == [-32600, -32601]


@pytest.mark.parametrize(
    ("action", "state", "epoch"),
    [
        ("on", "watching", 0),
        ("off", "off", 0),
        ("pause", "paused", 0),
        ("resume", "watching", 0),
        ("reset", "watching", 1),
        ("ignore-next-run", "watching", 0),
    ],
)
def test_a_control_is_acknowledged_either_way(shared, action, state, epoch):
    ack = {"action": action, "source": "tests", "state": state, "epoch": epoch}
    assert shared.result("session/control", session=action, action=action, source="tests") == {
        "session": action,
        **ack,
    }
    shared.notify("session/control", session=f"{action} 2", action=action, source="tests")
    shared.call("sessions/list")
    assert shared.heard[-1] == message("control/ack", session=f"{action} 2", **ack)
    shared.heard.clear()


def test_settings_in_layers(tmp_path):
    for folder, text in (
        ("a", "repeats = 4\nwindow_words = 9\nwindow_turns = 9\nwindow_runs = 9"),
        ("b", "x"),
    ):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "unstuck.toml").write_text(text)
    with Daemon("--set", "window_words=50", "--set", "window_turns=50", cwd=tmp_path / "b") as daemon:
        hello = daemon.result("initialize", settings={"window_turns": 60})
        assert "unstuck.toml was ignored" in hello["warnings"][0]
        status = daemon.result(
            "session/configure", session="s", cwd=str(tmp_path / "a"), settings={"window_runs": 70}
        )
        keys = ("repeats", "window_words", "window_turns", "window_runs")
        assert ([status["settings"][key] for key in keys], status["warnings"]) == ([4, 50, 60, 70], [])
        error = daemon.call("session/configure", session="s", cwd="/", settings={"repeats": 0})["error"]
        assert (error["code"], "repeats" in error["message"]) == (-32602, True)
        assert daemon.result("session/status", session="s") == status


def test_reorient_md_replaces_the_questions_and_not_the_format(daemon, tmp_path):
    (tmp_path / "unstuck.toml").write_text("intervals = [1]")
    (tmp_path / "reorient.md").write_text("Is this worth it?")
    daemon.call("initialize", capabilities={"checkpoint_tool": True})
    daemon.call("session/configure", session="s", cwd=str(tmp_path))
    (event,) = daemon.result("turn/end", session="s")["events"]
    assert [part in event["message"] for part in ("worth it?", "Next:", "momentum")] == [True, True, False]
    status = daemon.result("checkpoint/record", session="s", level="a", scope="b", state="c", next="d")
    assert status["checkpoint"]["display"] == "Decisions: 1/2 · Checkpoint at decision 1"
    assert types(daemon.events()) == ["checkpoint"]


def test_retries_go_only_to_a_host_that_asks(daemon):
    assert daemon.result("run/end", session="s", error="Overloaded")["events"] == []
    daemon.call("initialize", capabilities={"retry": True})
    assert types(daemon.result("run/end", session="s", error="Overloaded")["events"]) == ["retry"]


def test_timers_fire_in_the_real_daemon(daemon):
    daemon.call("initialize", capabilities={"policy_decide": True})
    daemon.call("rounds/start", session="s", text="Check CI.", pause_s=0.05)
    daemon.notify("run/end", session="s", outcome="CI at 40%")
    assert daemon.read()["params"]["message"] == "[loop, round 2] Check CI."
    daemon.notify("stream/delta", session="s", channel="thinking", text=LOOP)
    assert daemon.read()["method"] == "policy/decide"
    assert daemon.read()["params"]["action"] == "correct"


def test_header_framing():
    body = json.dumps({**message("session/status", session="é"), "id": 1}, ensure_ascii=False).encode()
    head, reply = serve(b"Content-Length: %d\r\n\r\n%b" % (len(body), body), "--framing", "headers").split(
        b"\r\n\r\n"
    )
    assert (head, json.loads(reply)["result"]["session"]) == (b"Content-Length: %d" % len(reply), "é")


def test_stdin_may_be_a_file_saved_on_windows_and_a_question_left_open_gets_its_default(tmp_path):
    hello = message("initialize", capabilities={"policy_decide": True})
    delta = message("stream/delta", session="s", channel="thinking", text=LOOP)
    (tmp_path / "in").write_bytes(f"\ufeff{json.dumps(hello)}\r\n{json.dumps(delta)}".encode())
    with (tmp_path / "in").open() as stdin, Daemon(stdin=stdin) as daemon:
        assert [daemon.read()["method"] for _ in range(3)] == ["policy/decide", "event", "event"]
        assert daemon.process.wait() == 0


def close_stdout(daemon):
    daemon.process.stdout.close()
    daemon.write({**message("sessions/list"), "id": 9})


@pytest.mark.parametrize(
    "end",
    [
        lambda daemon: daemon.process.stdin.close(),
        lambda daemon: daemon.result("shutdown"),
        lambda daemon: daemon.process.send_signal(signal.SIGTERM),
        lambda daemon: daemon.process.send_signal(signal.SIGINT),
        close_stdout,
    ],
)
def test_it_exits_cleanly(daemon, end):
    daemon.call("initialize")
    end(daemon)
    assert (daemon.process.wait(30), daemon.process.stderr.read()) == (0, b"")


def test_a_16_mb_result_is_accepted(daemon):
    assert daemon.result("tool/result", session="s", name="cat", result="a line\n" * 2_400_000) == {
        "events": []
    }


def test_a_line_past_the_limit_is_refused_before_it_ends(daemon):
    daemon.write(b"x" * (64 * 2**20 + 1))
    assert daemon.read()["error"] == {
        "code": -32000,
        "message": "Message too large: the limit is 67,108,864 bytes",
    }
    daemon.write(b"x" * 2**20 + b"\n")
    assert daemon.result("turn/end", session="s") == {"events": []}
    assert daemon.heard == []


def test_deeply_nested_arguments_are_judged_or_refused_never_a_fault(daemon):
    for depth in range(100, 1300, 30):
        args = b"[" * depth + b"]" * depth
        line = (
            b'{"jsonrpc":"2.0","id":1,"method":"tool/result","params":{"session":"s","name":"x","args":%b}}\n'
        )
        daemon.write(line % args)
        reply = daemon.read()
        assert "result" in reply or reply["error"]["code"] == -32700


def test_a_pattern_cannot_backtrack_for_ever(daemon):
    settings = {"continuation_pattern": "^(a+)+$", "permanent_patterns": ["(a|aa)+$"]}
    daemon.result("session/configure", session="s", settings=settings)
    assert daemon.result("prompt", session="s", text="a" * 5000 + "!") == {"events": []}
    assert daemon.result("error/classify", session="s", message="a" * 5000 + "!")["retry"]
    assert not daemon.result("error/classify", session="s", message="aaa")["retry"]


def test_a_host_that_never_reads_stderr_cannot_block_the_daemon(daemon):
    daemon.write((json.dumps(message("dance")).encode() + b"\n") * 3000)
    assert daemon.result("turn/end", session="s") == {"events": []}
