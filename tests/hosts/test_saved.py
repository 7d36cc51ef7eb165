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
    # Gemini's stream has no exit codes, and those of Codex and the oldest Pi no times.
    assert (slept.error, failed.error) == ((None, None) if host.name == "gemini" else (False, True))
    assert slept.duration_s is None if host.pin in ("codex", "pi-oldest") else slept.duration_s >= 1
    assert (stream.host, actions(stream)) == (host.name, ["correct"])

    scanned = host.execute(["unstuck", "scan", "--json"])
    (run,) = map(json.loads, scanned.stdout.splitlines())
    assert (scanned.returncode, run["run"]) == (1, stream.id)
    assert [detection["action"] for detection in run["detections"]] == ["correct"]
    # As a person would name it, with the host's settings in it.
    assert (
        host.execute(["unstuck", "scan", str(host.home / host.transcript_glob.split("/")[0])]).returncode == 1
    )


def test_a_loop_is_seen_though_each_large_result_is_kept_in_a_new_file(host, model):
    # Of more than a pipe holds, opencode may lose a part, and then the results really differ.
    model.script = [Reply(calls=[Shell("seq -f 'row %g of the table' 2500")])] * 4 + [Reply("Done.")]
    host.run("Dump it")
    (run,) = host.execute(["unstuck", "scan", "--json"]).events
    assert [detection["kind"] for detection in run["detections"]] == ["call_cycle"]
