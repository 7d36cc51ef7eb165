import json
import os
import subprocess
import sys
from itertools import chain, zip_longest

import pytest

from tests.clients.transcripts.reading import actions, one_run, read
from tests.clients.transcripts.samples import SPIRAL, framed, lines, rpc, traffic
from unstuck_clients.routes.scan.replay import replay


def interleaved(*sessions):
    return [message for message in chain(*zip_longest(*sessions)) if message]


@pytest.mark.parametrize("write", [lines, framed, lambda messages: lines([messages[:9], messages[9:]])])
def test_interleaved_sessions_are_runs_in_the_order_they_began(write):
    runs = read(write(interleaved(traffic(3, "b"), traffic(4, "a"), traffic(3, "\ud83d"))))
    assert [(run.id, len(run.steps), actions(run)) for run in runs] == [
        ("b", 7, []),
        ("a", 9, ["correct"]),
        ("\ud83d", 7, []),
    ]


def test_a_closed_session_is_forgotten():
    assert [actions(run) for run in read(lines([*traffic(3), rpc("session/close")] * 2))] == [[], []]


def test_the_daemons_side_is_passed_over():
    answers = [
        {"jsonrpc": "2.0", "id": 1, "result": {}},
        rpc("event", type="reset"),
        rpc("session/status", "other"),
    ]
    assert one_run(lines(answers + traffic(4) + answers)) == one_run(lines(traffic(4)))


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (rpc("session/control", action="off"), []),
        (rpc("session/command", text="/unstuck off"), []),
        (rpc("session/configure", settings={"policy": ["stop"]}), ["stop"]),
        (rpc("initialize", settings={"policy": ["stop"]}), ["stop"]),
        (rpc("initialize", capabilities={"policy_decide": True}), ["correct"]),
        (rpc("session/configure", settings={"no_such_setting": 1}), ["correct"]),
    ],
)
def test_recorded_requests_apply(request_, expected):
    assert actions(one_run(lines([request_, *traffic(4)]))) == expected


def test_a_refused_message_is_trouble():
    problem, run = read(lines([*traffic(4), rpc("stream/delta", channel="smell", text="x")]))
    assert "stream/delta" in str(problem) and "channel" in str(problem)
    assert actions(run) == ["correct"]


def test_a_frame_cut_off_at_the_end_is_mentioned():
    run, note = read(framed(traffic(4))[:-9])
    assert (actions(run), note.text) == (["correct"], "the last message is cut off and was left out")


def test_a_host_may_send_only_the_ends_of_runs():
    run = one_run(lines([rpc("run/end", error="The disk is full.")] * 3))
    assert (len(run.steps), actions(run)) == (3, ["correct"])


def test_a_replay_gives_the_verdicts_of_the_real_daemon(tmp_path):
    deltas = [
        rpc("stream/delta", "b", channel="thinking", text=SPIRAL[at : at + 90]) for at in range(0, 9000, 90)
    ]
    spiral = [rpc("prompt", "b", text="Fix the parser."), *[*deltas, rpc("stream/end", "b")] * 2]
    recording = lines(interleaved(traffic(12, "a"), spiral))
    daemon = subprocess.run(
        [sys.executable, "-m", "unstuck_clients", "serve"],
        input=recording,
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"XDG_CONFIG_HOME": str(tmp_path)},
    )
    events = [json.loads(line)["params"] for line in daemon.stdout.splitlines()]
    live = [
        (event["session"], event["action"], event["detection"]["reason"], event["detection"]["chars"])
        for event in sorted(events, key=lambda event: event["session"])
        if event["type"] == "detected"
    ]
    assert [action for _, action, _, _ in live] == ["correct", "stop"] * 2
    assert live == [
        (run.id, finding.action, finding.detection.reason, finding.detection.chars)
        for run in read(recording)
        for finding in replay(run).findings
    ]
