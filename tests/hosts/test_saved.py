"""What each released host prints and saves of one run, as the readers see it."""

import json

from tests.clients.transcripts.reading import actions, one_run, reports
from tests.hosts.rig.script import Call, Reply, Shell
from unstuck_protocol import ToolResult


def test_a_run_is_read_from_the_stream_and_found_among_the_saved_sessions(host, model):
    calls = [Shell("sleep 1; echo an error"), *[Shell("echo no; exit 3")] * 4, Call("invented", {})]
    model.script = [*(Reply(calls=[call]) for call in calls), Reply("Done.")]
    stream = one_run(host.run("Build it", stream=True).stdout)
    slept, failed, *_ = reports(stream, ToolResult)
    # Gemini's stream has no exit codes, and Codex's no times.
    assert (slept.error, failed.error) == ((None, None) if host.name == "gemini" else (False, True))
    assert slept.duration_s is None if host.name == "codex" else slept.duration_s >= 1
    assert (stream.host, actions(stream)) == (host.name, ["correct"])

    scanned = host.execute(["unstuck", "scan", "--json"])
    (run,) = map(json.loads, scanned.stdout.splitlines())
    assert (scanned.returncode, run["run"]) == (1, stream.id)
    assert [detection["action"] for detection in run["detections"]] == ["correct"]
