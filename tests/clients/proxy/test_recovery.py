"""What the model is sent after a cut."""

import pytest

from tests.clients.proxy.agents import ApiError, Chat
from tests.clients.proxy.scripts import DONE, SENTENCE, STOPPED, corrections, looping
from tests.clients.proxy.test_journal import story
from tests.hosts.rig import HttpError


def sent(model, field):
    return [request.json.get(field) for request in model.requests]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("channel", ["thinking", "text"])
def test_a_greedy_model_is_sampled_again_with_no_message(kind, channel, stream, proxy, model):
    model.script = [looping(channel, stream), DONE, DONE]
    agent = kind(proxy.url, stream=stream, extra_body={"temperature": 0})
    assert agent.run().endswith("All done.")
    agent.run("Now write the changelog")
    assert model.requests[1].messages == model.requests[0].messages
    assert sent(model, "temperature") == [0, 0.7, 0]
    assert sent(model, "frequency_penalty") == [None, 0.5 if kind is Chat else None, None]
    assert corrections(model) == [0, 0, 0] and SENTENCE not in model.requests[2].text


def test_no_stop_comes_before_a_correction_that_the_model_got(own_proxy, model):
    proxy, model.script = own_proxy(), lambda request: looping("text")
    with pytest.raises(ApiError, match=STOPPED):
        Chat(proxy.url, temperature=0).run()
    assert corrections(model) == [0, 0, 1] and "unstuck: deliberate" in model.requests[2].text
    assert story(proxy) == [("corrected", "looped-again")] * 2 + [("stopped", None)]


def test_the_journal_has_what_came_of_sampling_again(own_proxy, model):
    proxy, model.script = own_proxy(), [looping("text"), DONE]
    Chat(proxy.url, temperature=0).run()
    assert story(proxy) == [("corrected", "recovered")]


def test_the_agents_retry_is_sampled_again_too(proxy, model):
    model.script = [looping("text"), looping("text"), DONE]
    agent = Chat(proxy.url, temperature=0, response_format={"type": "json_object"}).begin()
    for _ in range(2):
        with pytest.raises(ApiError, match="Please retry"):
            agent.step()
    agent.step()
    assert sent(model, "temperature") == [0, 0.7, 0.7] and corrections(model) == [0, 0, 1]


@pytest.mark.parametrize("fields", [{}, {"temperature": 0.7}, {"temperature": 1}], ids=str)
def test_a_model_that_samples_already_gets_the_correction_at_once(fields, proxy, model):
    model.script = [looping("text"), DONE]
    Chat(proxy.url, **fields).run()
    assert corrections(model) == [0, 1]
    assert sent(model, "temperature") == [fields.get("temperature")] * 2


def test_refused_sampling_is_left_as_it_was(proxy, model):
    refusal = HttpError(400, "The temperature must be 0")
    model.script = [looping("text"), refusal, looping("text"), refusal, DONE]
    assert Chat(proxy.url, temperature=0).run().endswith("All done.")
    assert sent(model, "temperature") == [0, 0.7, 0, 0.7, 0] and corrections(model) == [0, 0, 0, 1, 1]
