"""Saying that repeating is deliberate, and the facts that the proxy can give."""

import time

import anyio
import pytest

from tests.clients.proxy.agents import ApiError, Chat, Messages
from tests.clients.proxy.scripts import DONE, LOOP, MARKER, STOPPED, corrections, until_corrected
from tests.hosts.rig import Reply, Shell
from tests.support import Clock
from unstuck_clients.journal import RecordedSession
from unstuck_clients.routes.proxy.amendments import Amendments
from unstuck_clients.routes.proxy.conversation import Conversation
from unstuck_clients.routes.proxy.conversations import Conversations
from unstuck_clients.routes.proxy.history import AnswerReader, History
from unstuck_protocol import ToolResult

ANSWERS = {
    "reply": Reply("unstuck: deliberate, I am counting how often it fails.", calls=LOOP.calls),
    "comment": Reply(calls=[Shell("ls missing # unstuck: deliberate, I am counting how often it fails")]),
}


def answering(model, answer, calls=24):
    def script(request):
        if request.index == calls:
            return DONE
        return answer if corrections(model)[-2:] == [0, 1] else LOOP

    model.script = script


def test_the_model_and_the_person_are_told_what_repeated(own_proxy, model):
    proxy, model.script = own_proxy(), lambda request: LOOP
    with pytest.raises(ApiError, match="`ls missing`"):
        Chat(proxy.url).run()
    assert "`ls missing`" in model.requests[-1].text.partition(MARKER)[2]
    assert proxy.says("Stopped").count("`ls missing`") == 2


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("answer", ANSWERS)
def test_an_agent_that_answers_is_not_stopped(kind, answer, stream, proxy, model):
    answering(model, ANSWERS[answer], calls=14)
    assert kind(proxy.url, stream=stream).run() == "All done."
    assert corrections(model)[-1] == 1


def test_the_person_is_told_of_the_answer_and_it_outlasts_a_restart(own_proxy, model):
    answering(model, ANSWERS["reply"])
    proxy = own_proxy()
    agent = Chat(proxy.url).begin()
    for _ in range(12):
        agent.step()
    proxy.says("deliberate")
    proxy.restart()
    while agent.step():
        pass
    assert corrections(model)[-1] == 1 and proxy.said.count("deliberate") == 1


def test_allow_save_holds_for_other_conversations_and_is_not_done_again_from_history(own_proxy, model):
    proxy, model.script = own_proxy(), lambda request: LOOP
    agent, settings = Messages(proxy.url), proxy.home / "unstuck.toml"
    with pytest.raises(ApiError, match=STOPPED):
        agent.run()
    model.script = lambda request: DONE
    agent.run("unstuck allow --save")
    assert "may_repeat" in settings.read_text()
    model.requests, model.script = [], [LOOP] * 12 + [DONE] * 2
    Chat(proxy.url).run()
    assert set(corrections(model)) == {0}
    settings.unlink()
    proxy.restart()
    agent.run("Write the changelog")
    assert not settings.exists()


def test_off_holds_for_one_conversation_until_on(proxy, model):
    model.script = lambda request: DONE
    agent = Chat(proxy.url)
    agent.run("unstuck off")
    model.requests, model.script = [], [LOOP] * 10 + [DONE]
    agent.run()
    assert set(corrections(model)) == {0}
    model.script = until_corrected
    Chat(proxy.url).run()
    agent.run("unstuck on")


class Listener(RecordedSession):
    def __init__(self):
        super().__init__("test")
        self.results = []

    def handle(self, message, now):
        self.results += [message] if isinstance(message, ToolResult) else []
        return super().handle(message, now)


def test_only_what_is_new_is_judged_with_the_facts_that_are_known(tmp_path, monkeypatch):
    clock, session = Clock(), Listener()
    amendments = Amendments(tmp_path / "state", print)
    conversations = Conversations(lambda scope: Conversation(session, scope, amendments, print))
    messages = [{"role": "user", "content": "Read the files"}]

    def exchange(*names):
        history = History(list(messages))
        conversation, known = conversations.take("", history)
        anyio.run(conversation.catch_up, history, known)
        calls = [{"type": "tool_use", "id": name, "name": "read", "input": {"path": name}} for name in names]
        messages.append({"role": "assistant", "content": calls})
        conversation.answered(history, AnswerReader(messages[-1:]).answer, "", "", [])
        conversations.put_back(conversation)
        clock.now += 30
        flags = {"a": {"is_error": True}, "b": {"is_error": False}, "c": {}}
        results = [{"type": "tool_result", "tool_use_id": it, "content": it} | flags[it] for it in names]
        messages.append({"role": "user", "content": results})

    monkeypatch.setattr(time, "monotonic", clock)
    exchange("a")
    exchange("b", "c")
    exchange()
    facts = [(each.result, each.error, each.duration_s) for each in session.results]
    assert facts == [("a", True, 30), ("b", False, None), ("c", None, None)]
