"""The rig itself: every released host follows a script, and asks its proxy for no other address."""

import os
import signal
import threading

import pytest

from tests.hosts.rig import HttpError, Repeat, Reply, Shell, history, wires


def test_host_thinks_runs_a_command_and_answers(host, model):
    model.script = [
        Reply(thinking="The shell can add these.", calls=[Shell("printf sum-; expr 40 + 2")]),
        Reply("The answer is forty-two.", before=(host.cwd / "asked-again").touch),
    ]
    run = host.run("Add the numbers")
    assert run.returncode == 0, run.stderr
    assert "The answer is forty-two." in run.stdout
    first, second = model.requests
    assert "Add the numbers" in first.text
    assert "sum-42" not in first.text
    assert "sum-42" in second.text
    assert not second.was_cut()
    assert (host.cwd / "asked-again").exists()
    assert any(b"The shell can add these." in path.read_bytes() for path in host.transcripts())
    assert model.refused == []


def test_http_error_reaches_the_json_stream(host, model):
    model.script = lambda request: HttpError(400, "the scripted refusal")
    run = host.run("Say hello", stream=True)
    assert "the scripted refusal" in str(run.events)


def test_bad_request_is_final_in_pi(pi, model):
    model.script = [HttpError(400)]
    assert pi.run("Say hello").returncode == 1
    assert len(model.requests) == 1


def test_hanging_up_is_recorded_as_a_cut(host, model):
    asked = threading.Event()
    model.script = [Reply(thinking=Repeat("Once more. "), before=asked.set)]
    process = host.spawn(host.argv("Think"))
    assert asked.wait(120)
    os.killpg(process.pid, signal.SIGKILL)
    assert model.requests[0].was_cut()


THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
USE = {"type": "tool_use", "id": "turn0_call0"}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "turn0_call0"}]}
CHAT_CALL = {"role": "assistant", "tool_calls": [{"id": "turn0_call0"}]}
ITEM = {"type": "function_call", "id": "fc", "call_id": "turn0_call0"}
OUTPUT = {"type": "function_call_output", "call_id": "turn0_call0"}


def said(*blocks):
    return {"role": "assistant", "content": list(blocks)}


@pytest.mark.parametrize(
    ("wire", "messages", "reason"),
    [
        (wires.anthropic, [said(USE), RESULT], "without its thinking"),
        (wires.anthropic, [said(THOUGHT | {"thinking": "H"}, USE), RESULT], "changed"),
        (wires.anthropic, [said(THOUGHT | {"signature": ""}, USE), RESULT], "no signature"),
        (wires.anthropic, [said(THOUGHT, USE), {"role": "user", "content": "Go on"}], "results []"),
        (wires.anthropic, [said(THOUGHT)], "prefilled"),
        (wires.chat, [CHAT_CALL, {"role": "tool", "tool_call_id": "turn0_call0"}], "reasoning_content"),
        (wires.chat, [CHAT_CALL, {"role": "user"}], "results []"),
        (wires.responses, [ITEM, OUTPUT], "without its reasoning"),
        (wires.responses, [OUTPUT], "calls []"),
        (wires.responses, [{"type": "reasoning", "id": "rs"}, {"role": "user"}], "that followed it"),
        (wires.gemini, [{"parts": [{"functionCall": {"name": "ls"}}]}, {"parts": []}], "results []"),
    ],
)
def test_histories_that_providers_refuse(wire, messages, reason):
    assert reason in history.refusal(wire, messages, {"turn0_call0": "Hm."})
