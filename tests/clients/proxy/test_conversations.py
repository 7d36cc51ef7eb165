"""Requests that only look like one loop, and loops that only look like several conversations."""

import copy
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.clients.proxy.agents import ApiError, Chat, Messages
from tests.clients.proxy.scripts import DONE, LOOP, MARKER, STOPPED, corrections, looping, until_corrected
from tests.hosts.rig import Reply, Shell


def twin_of(agent):
    twin = copy.copy(agent)
    twin.messages, twin.replies = copy.deepcopy(agent.messages), []
    return twin


@pytest.mark.parametrize("headers", [None, {"X-Unstuck-Session": "shared"}])
def test_parallel_agents_with_one_task_do_not_add_up(kind, headers, proxy, model):
    model.script = lambda request: LOOP if request.text.count("cannot access") < 2 else DONE
    first = kind(proxy.url, headers=headers).begin()

    def work(agent):
        while agent.step():
            pass

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [twin_of(first) for _ in range(8)]))
    assert corrections(model) == [0] * 24


def test_a_request_sent_again_and_again_is_no_loop(kind, proxy, model):
    model.script = lambda request: LOOP
    agent = kind(proxy.url).begin()
    agent.step()
    for _ in range(12):
        twin_of(agent).step()
    assert set(corrections(model)) == {0}


def test_a_corrected_request_sent_again_is_corrected_alike_and_not_stopped(kind, proxy, model):
    model.script = until_corrected
    agent = kind(proxy.url)
    agent.run()
    agent.messages.pop()
    for _ in range(3):
        twin_of(agent).step()
    assert len({request.body for request in model.requests[-4:]}) == 1


def test_one_cut_each_does_not_stop_two_equal_requests(kind, proxy, model):
    model.script = lambda request: DONE if MARKER in request.text else looping("thinking")
    agent = kind(proxy.url).begin()
    for each in (twin_of(agent), twin_of(agent)):
        each.step()
        assert each.replies == ["All done."]


def test_titles_and_subagents_neither_hide_a_loop_nor_share_its_stop(kind, proxy, model):
    model.script = lambda request: DONE if "title" in request.text else LOOP
    headers = {"X-Session-Id": uuid.uuid4().hex}
    main = kind(proxy.url, headers=headers).begin()
    side = kind(proxy.url, headers=headers).say("Write a title for this conversation")
    with pytest.raises(ApiError, match=STOPPED):
        while main.step():
            twin_of(side).step()
    side.step()
    assert not any(MARKER in request.text for request in model.requests if "title" in request.text)


def test_a_header_keeps_a_stop_from_an_equal_request(proxy, model):
    model.script = [looping("thinking")] * 2 + [DONE]
    one, other = (Chat(proxy.url, headers={"X-Unstuck-Session": name}) for name in ("one", "other"))
    with pytest.raises(ApiError, match=STOPPED):
        one.run("The same task for both")
    assert other.run("The same task for both") == "All done."


def test_a_stopped_request_may_go_to_another_model(kind, proxy, model):
    model.script, task = [looping("thinking")] * 2 + [DONE], f"Summarise report {uuid.uuid4().hex}"
    for _ in range(2):
        with pytest.raises(ApiError, match=STOPPED):
            kind(proxy.url).run(task)
    assert kind(proxy.url, model="larger").run(task) == "All done."


def test_a_system_prompt_and_cache_marks_that_change_do_not_hide_a_loop(proxy, model):
    model.script = lambda request: LOOP
    agent = Messages(proxy.url).begin()
    with pytest.raises(ApiError, match=STOPPED):
        while agent.step():
            agent.fields["system"] = f"It is now {len(agent.replies)} o'clock."
            for message in agent.messages[2::2]:
                message["content"][0].pop("cache_control", None)
            agent.messages[-1]["content"][0]["cache_control"] = {"type": "ephemeral"}
    assert corrections(model) == sorted(corrections(model))


def test_a_client_that_keeps_only_the_last_steps_is_still_corrected_and_stopped(proxy, model):
    model.script = lambda request: LOOP
    agent = Chat(proxy.url).begin()
    with pytest.raises(ApiError, match=STOPPED):
        while agent.step():
            del agent.messages[1:-4]
    assert corrections(model).count(1) >= 2


def test_doing_the_same_after_each_compaction_is_a_loop(proxy, model):
    reads = [Reply(calls=[Shell(f"cat {name}.py")]) for name in ("alpha", "beta", "gamma")]
    model.script = lambda request: DONE if MARKER in request.text else reads[request.index % 3]
    agent = Chat(proxy.url, tool=lambda command: f"The contents of {command}").begin()
    while agent.step():
        if len(agent.replies) % 3 == 0:
            del agent.messages[1:]
            agent.say(f"<summary>Read three files, {uuid.uuid4().hex}</summary>")
    proxy.says("compact")


def test_long_healthy_work_is_left_alone(kind, proxy, model):
    names = [uuid.uuid4().hex for _ in range(12)]
    model.script = [Reply(calls=[Shell(f"touch {name}"), Shell("ls")]) for name in names] + [DONE]
    agent = kind(proxy.url, tool=lambda command: "\n".join(names[: len(agent.replies)]))
    assert agent.run() == "All done." and set(corrections(model)) == {0}


def test_one_question_about_another_document_is_another_conversation(proxy, model):
    def prompt(name):
        return [{"type": "text", "text": text} for text in (f"<document>{name}</document>", "Sum it up")]

    model.script = [looping("text"), looping("text"), DONE]
    with pytest.raises(ApiError, match=STOPPED):
        Chat(proxy.url).run(prompt("The first"))
    assert Chat(proxy.url).run(prompt("The second")) == "All done."
