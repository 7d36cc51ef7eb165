import json
from dataclasses import replace

import httpx2
import pytest

from tests.clients.proxy.agents import AGENTS, ApiError, Chat, Messages, Responses, StoredResponses
from tests.clients.proxy.running import patched
from tests.clients.proxy.scripts import (
    DONE,
    ENDLESS,
    MARKER,
    SENTENCE,
    STOPPED,
    assert_only_appended,
    corrections,
    looping,
)
from tests.hosts.rig import HttpError, Repeat, Reply, Shell

CHANNELS = ["thinking", "text", "call"]
WORK = Reply("I will look.", "The folder first.", [Shell("ls src")])


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_loop_is_cut_and_the_client_gets_one_valid_response(kind, channel, proxy, model):
    model.script = [looping(channel), WORK, DONE]
    commands = []
    agent = kind(proxy.url, tool=lambda command: commands.append(command) or "main.py")
    assert agent.run() == "All done."
    assert model.requests[0].was_cut()
    assert agent.replies[0].endswith("I will look.")
    assert len(commands) == 1 and "ls src" in commands[0] and "0, 0" not in str(agent.messages)
    assert corrections(model) == [0, 1, 1]
    assert_only_appended(model.requests)
    later = model.requests[-1].text
    assert "Wait," not in later and "Let me write" not in later
    assert "I will look." in later and "The folder first." in later


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_loop_in_a_whole_response_never_reaches_the_client(kind, channel, proxy, model):
    model.script = [looping(channel, stream=False), WORK, DONE]
    agent = kind(proxy.url, stream=False)
    assert agent.run() == "All done." and agent.replies[0] == "I will look."
    assert corrections(model) == [0, 1, 1]
    assert_only_appended(model.requests)


@pytest.mark.parametrize("stream", [True, False])
def test_the_second_loop_is_an_error_and_never_a_normal_ending(kind, stream, proxy, model):
    model.script = [looping("text", stream)] * 2 + [DONE]
    agent = kind(proxy.url, stream=stream)
    with pytest.raises(ApiError, match=STOPPED):
        agent.run()
    with pytest.raises(ApiError, match=STOPPED):
        agent.step()
    assert len(model.requests) == 2
    assert agent.run("Leave that, and write the changelog") == "All done."


def test_signed_thinking_of_the_cut_response_is_not_sent_again(proxy, model):
    model.script = [Reply(ENDLESS, "A thought that was signed."), replace(WORK, thinking="\nAnew.\n"), DONE]
    Messages(proxy.url).run()
    (answer,) = [message for message in model.requests[-1].messages if message["role"] == "assistant"]
    assert [block["type"] for block in answer["content"]] == ["thinking", "text", "tool_use"]
    assert answer["content"][0]["thinking"] == "\nAnew.\n" and answer["content"][0]["signature"]


def test_the_items_of_a_cut_response_are_not_sent_again(proxy, model):
    model.script = [Reply(ENDLESS, "A thought that was finished."), WORK, DONE]
    Responses(proxy.url).run()
    assert {item["id"].split("_")[0][-5:] for item in model.requests[-1].messages if "id" in item} == {
        "turn1"
    }


def test_a_cut_response_is_never_the_previous_response(proxy, model):
    model.script = [looping("text"), WORK, DONE]
    assert StoredResponses(proxy.url).run() == "All done."
    assert model.requests[-1].json["previous_response_id"].endswith("turn1")


def test_a_loop_between_think_tags_is_closed_before_the_answer(proxy, model):
    model.script = [Reply("<think>" + SENTENCE * 3000), Reply("<think>Fresh.</think>It is in src."), DONE]
    agent = Chat(proxy.url)
    assert agent.run().endswith("</think>\n\n<think>Fresh.</think>It is in src.")
    agent.run("Now write the changelog")
    assert model.requests[-1].messages[-2]["content"] == "<think>Fresh.</think>It is in src."


def test_the_looped_text_stays_out_after_a_restart_and_is_not_stored(own_proxy, model):
    proxy, model.script = own_proxy(), [looping("text"), DONE, DONE]
    agent = Chat(proxy.url)
    agent.run()
    proxy.restart()
    agent.run("Now write the changelog")
    assert_only_appended(model.requests)
    assert "Wait," not in model.requests[-1].text and corrections(model) == [0, 1, 1]
    assert not [path for path in proxy.home.rglob("*") if path.is_file() and b"Wait," in path.read_bytes()]


def test_json_cannot_be_joined_so_the_clients_retry_is_corrected(proxy, model):
    model.script = [looping("text"), Reply('{"folder": "src"}'), DONE]
    agent = Chat(proxy.url, response_format={"type": "json_object"})
    with pytest.raises(ApiError, match="unstuck_retry"):
        agent.run()
    agent.step()
    assert json.loads(agent.replies[-1]) == {"folder": "src"}
    agent.run("Now write the changelog")
    assert corrections(model) == [0, 1, 1]
    assert_only_appended(model.requests)


@pytest.mark.parametrize("role", ["system", "user"])
@pytest.mark.parametrize(
    ("taught", "start"),
    [
        ("Return each file whole, like this:\npath\n```\ncontent\n```", "notes.txt\n```\n"),
        ("To write a file, say <write_file>content</write_file>", "Here:\n<write_file>\n"),
        ("Be brief.", "<tool_call>\n"),
    ],
)
def test_half_an_edit_in_the_text_is_not_joined_to_another(role, taught, start, proxy, model):
    model.side = lambda request: DONE if MARKER in request.text else Reply(replace(ENDLESS, start=start))
    agent = Chat(proxy.url, tools=[])
    agent.messages.append({"role": role, "content": taught})
    with pytest.raises(ApiError, match="unstuck_retry"):
        agent.run()
    agent.step()
    assert agent.replies == ["All done."]


@pytest.mark.parametrize(("start", "closing"), [("````md\n```\n", "\n````"), ("```\nls\n```\n", "")])
def test_code_that_is_only_shown_is_closed_before_the_next_response(kind, start, closing, proxy, model):
    model.script = [Reply(replace(ENDLESS, start=start)), DONE, DONE]
    agent = kind(proxy.url)
    cut = agent.run().removeprefix(start).removesuffix(f"✂{closing}\n\nAll done.")
    assert (SENTENCE * 100).startswith(cut)
    agent.run("Now write the changelog")
    assert "```" not in model.requests[-1].text


def test_looped_thinking_ends_in_the_mark(kind, proxy, model):
    model.script = [looping("thinking"), DONE]
    agent = kind(proxy.url)
    assert agent.run() == "All done." and "✂" in str(agent.messages)


def test_a_call_that_was_too_slow_to_hold_ends_in_an_error_and_the_retry_is_corrected(own_proxy, model):
    proxy = own_proxy(program=patched("stream", "HOLD_CALLS_S = 0"))
    for kind in AGENTS:
        model.requests, model.script = [], [looping("call"), WORK, DONE]
        agent = kind(proxy.url)
        with pytest.raises(ApiError, match="unstuck_retry"):
            agent.run()
        assert agent.step() and not agent.step()
        assert corrections(model) == [0, 1, 1]


def test_an_error_after_a_cut_ends_the_stream_with_an_error(kind, proxy, model):
    model.script = [looping("thinking"), HttpError(401, "The key has expired")]
    with pytest.raises(ApiError, match="The key has expired"):
        kind(proxy.url).run()


def test_the_events_of_a_joined_response_are_numbered_without_a_gap(proxy, model):
    model.script = [Reply(ENDLESS, "A thought."), WORK]
    request = {
        "input": [{"role": "user", "content": "Number the events"}],
        "stream": True,
        "tools": [{"type": "function", "name": "bash"}],
    }
    lines = httpx2.post(f"{proxy.url}/v1/responses", json=request, timeout=60).text.splitlines()
    events = [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]
    for stage in ("added", "done"):
        indexes = [it["output_index"] for it in events if it["type"] == f"response.output_item.{stage}"]
        assert indexes == [0, 1, 2, 3, 4]
    assert [it["type"] for it in events if "response" in it] == ["response.created", "response.completed"]
    assert all(it.get("sequence_number", number) == number for number, it in enumerate(events))


def test_a_policy_with_no_stop_does_not_cut_one_response_for_ever(own_proxy, model):
    proxy = own_proxy("--set", "policy=correct")
    model.script = lambda request: Reply(Repeat(SENTENCE, 60, 0))
    Chat(proxy.url).run()
    assert len(model.requests) == 6 and model.requests[-1].text.count(MARKER) == 1
