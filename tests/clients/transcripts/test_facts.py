"""How long a call took and whether it failed, as far as each host states it."""

import pytest

from tests.clients.streams import records
from tests.clients.transcripts import samples
from tests.clients.transcripts.reading import one_run, reports
from tests.clients.transcripts.samples import lines
from unstuck_clients.formats.streams.output import OutputReader
from unstuck_protocol import ToolResult

START, END = "2026-01-05T10:00:00.000Z", "2026-01-05T10:00:30.500Z"
RULE = {"decision": "accept", "source": "user_permanent", "reasonType": "rule"}


def facts(text):
    (result,) = reports(one_run(text), ToolResult)
    return result.error, result.duration_s


def claude(mode=None, tool="Bash", end=END, flag=None, progress=None, **fields):
    session = samples.ClaudeCode()
    session.user("Deploy", permissionMode=mode)
    session.block("m", samples.tool_use("c") | {"name": tool}, timestamp=START)
    if progress:
        session.add(type="progress", data={"elapsedTimeSeconds": progress}, parentToolUseID="c")
    session.user([samples.tool_result("c") | {"is_error": flag}], timestamp=end, **fields)
    return session


@pytest.mark.parametrize(
    ("options", "took"),
    [
        ({"mode": "bypassPermissions"}, 30.5),
        ({"mode": "default", "permissionDecision": RULE}, 30.5),
        ({"mode": "default", "permissionDecision": {"source": "user_temporary"}}, None),
        ({"mode": "default"}, None),
        ({"mode": "default", "end": "2026-01-05T10:00:00.250Z"}, 0.25),
        ({"mode": "default", "progress": 12}, 12),
        ({"mode": "default", "tool": "TaskOutput"}, 30.5),
        ({"mode": "default", "toolUseResult": {"durationMs": 4000}}, 4),
        ({}, 30.5),
        ({"tool": "Edit"}, None),
        ({"end": "2026-01-05T09:00:00Z"}, None),
        ({"end": "soon"}, None),
    ],
)
def test_claude_codes_calls_are_timed_without_a_persons_approval(options, took):
    assert facts(claude(**options))[1] == took


@pytest.mark.parametrize(
    ("flag", "details", "error"),
    [
        (True, "Error: Exit code 3", True),
        (False, {"stdout": "error"}, False),
        (None, {"type": "text", "file": {}}, False),
        (None, None, None),
        (False, {"stdout": "", "returnCodeInterpretation": "No matches found"}, None),
        (False, {"stdout": "", "backgroundTaskId": "b1"}, None),
        (None, {"task": {"status": "running", "exitCode": None}}, None),
        (None, {"task": {"status": "failed", "exitCode": 1}}, True),
    ],
)
def test_claude_codes_success_is_the_commands(flag, details, error):
    assert facts(claude(flag=flag, toolUseResult=details))[0] is error
    host = records.Claude()
    call, result = host.call("make", "output")
    result["message"]["content"][0]["is_error"] = flag
    stream = [call | {"timestamp": START}, result | {"timestamp": END, "tool_use_result": details}]
    assert facts(lines(stream)) == (error, 30.5)


@pytest.mark.parametrize(
    ("policy", "output", "expected"),
    [
        (
            "untrusted",
            "Wall time: 1.8613 seconds\nProcess exited with code 0\nOutput:\nerror",
            (False, 1.8613),
        ),
        ("never", "Exit code: 2\nWall time: 0 seconds\nOutput:\n", (True, 0)),
        ("never", "Wall time: 10.0 seconds\nProcess running with session ID 4\nOutput:\n", (None, 10)),
        ("never", '{"output": "", "metadata": {"exit_code": 0, "duration_seconds": 2.5}}', (False, 2.5)),
        ("never", "unsupported call: build", (True, 30.5)),
        ("untrusted", "Plan updated", (None, None)),
    ],
)
def test_codex_rollouts(policy, output, expected):
    call = {"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c", "output": output}
    rollout = [
        {"type": "turn_context", "payload": {"approval_policy": policy}},
        {"type": "response_item", "timestamp": START, "payload": call},
        {"type": "response_item", "timestamp": END, "payload": result},
    ]
    assert facts(lines(rollout)) == expected


@pytest.mark.parametrize(("code", "error"), [(0, False), (2, True), (None, None)])
def test_a_live_stream_with_no_timestamps_is_timed_by_its_arrival(code, error):
    started, completed = records.Codex().item("command_execution", command="make", exit_code=code)
    reader = OutputReader()
    found = [*reader.feed(records.lines([started]), 100.0), *reader.feed(records.lines([completed]), 112.0)]
    found += reader.feed(records.lines([completed]), 120.0)
    results = [(it.error, it.duration_s) for it in found if isinstance(it, ToolResult)]
    assert results == [(error, 12), (error, None)]


@pytest.mark.parametrize(
    ("tool", "status", "output", "error"),
    [
        ("run_shell_command", "success", "Output: error\nProcess Group PGID: 7", False),
        ("run_shell_command", "success", "Output: no\nExit Code: 3\nProcess Group PGID: 7", True),
        ("run_shell_command", "success", "Output: no\nSignal: 9\nProcess Group PGID: 7", None),
        ("run_shell_command", "success", "Command moved to background (PID: 7).", None),
        ("read_file", "success", "Exit Code: 3", False),
        ("read_file", "cancelled", "Cancelled", None),
        ("read_file", "error", "No such file", True),
    ],
)
def test_gemini_chats_may_hide_an_approval(tool, status, output, error):
    call = {"id": "c", "name": tool, "status": status, "result": output, "timestamp": END}
    assert facts(lines([{"type": "gemini", "timestamp": START, "toolCalls": [call]}])) == (error, None)


@pytest.mark.parametrize(
    ("tool", "output", "error"),
    [
        ("run_shell_command", "no", None),
        ("run_shell_command", "Command exited with code: 1", True),
        ("read_file", "", False),
    ],
)
def test_geminis_stream_calls_every_command_a_success(tool, output, error):
    call, result = records.Gemini().tool(tool, {}, output=output)
    assert facts(lines([call | {"timestamp": START}, result | {"timestamp": END}])) == (error, 30.5)


@pytest.mark.parametrize(
    ("fields", "saved", "streamed"),
    [
        ({"isError": False, "durationMs": 2059}, (False, 2.059), (False, 2.059)),
        ({}, (None, 30.5), (None, None)),
    ],
)
def test_pi(fields, saved, streamed):
    host = records.Pi()
    _, call, _, result = stream = host.call("make", "output")
    result["message"] |= fields
    assert facts(lines(host.start() + stream)) == streamed
    entries = [call | {"type": "message", "timestamp": START}, result | {"type": "message", "timestamp": END}]
    assert facts(lines(entries)) == saved


@pytest.mark.parametrize(
    ("tool", "code", "error"),
    [
        ("bash", 0, False),
        ("bash", 3, True),
        ("bash", None, None),
        ("read", None, False),
        ("invalid", None, True),
    ],
)
def test_opencode_completes_commands_that_fail(tool, code, error):
    state = {"status": "completed", "metadata": {"exit": code}, "time": {"start": 1000, "end": 3451}}
    part = {"type": "tool", "tool": tool, "callID": "c", "state": state}
    assert facts(lines([{"sessionID": "s", "part": part}])) == (error, 2.451)


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini-contents", "openai-responses", "swe-agent"])
def test_a_format_that_states_neither_gives_neither(name):
    assert facts(samples.FORMATS[name](1)) == (None, None)
