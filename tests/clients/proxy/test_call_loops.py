import pytest

from tests.clients.proxy.agents import FAILURE, ApiError, Chat, Messages, StoredResponses
from tests.clients.proxy.scripts import (
    DONE,
    LOOP,
    MARKER,
    STOPPED,
    assert_only_appended,
    corrections,
    until_corrected,
)
from tests.hosts.rig import HttpError, Reply, Shell


def run_until_stopped(agent, model):
    model.script = lambda request: LOOP
    with pytest.raises(ApiError, match=STOPPED) as stop:
        agent.run()
    return stop.value


@pytest.mark.parametrize("stream", [True, False])
def test_a_correction_stays_at_its_place_and_the_agent_never_sees_it(kind, stream, proxy, model):
    model.script = until_corrected
    agent = kind(proxy.url, stream=stream)
    assert agent.run() == "All done."
    assert agent.run("Now write the changelog") == "All done."
    *before, first, later = corrections(model)
    assert set(before) == {0} and (first, later) == (1, 1)
    assert MARKER in str(model.requests[-2].messages[-1])
    assert_only_appended(model.requests)
    assert MARKER not in str(agent.messages)


@pytest.mark.parametrize("stream", [True, False])
def test_the_second_loop_is_a_stop_that_asks_the_upstream_nothing(kind, stream, proxy, model):
    agent = kind(proxy.url, stream=stream, retries=2)
    stop = run_until_stopped(agent, model)
    assert stop.status_code == 400
    assert (stop.body["error"] if kind is Messages else stop.body)["type"] == "invalid_request_error"
    asked = len(model.requests)
    assert asked == len(agent.replies) and corrections(model)[-1] == 1
    with pytest.raises(ApiError, match=STOPPED):
        agent.step()
    with pytest.raises(ApiError, match=STOPPED):
        agent.run("continue")
    assert len(model.requests) == asked


def test_a_new_instruction_lifts_the_stop(kind, proxy, model):
    agent = kind(proxy.url)
    run_until_stopped(agent, model)
    model.script = lambda request: DONE
    assert agent.run("Leave that, and write the changelog") == "All done."
    assert_only_appended(model.requests)


@pytest.mark.parametrize(
    "words", ["unstuck allow", "unstuck allow\n\nA reminder from the host.", " Unstuck OFF\r\n"]
)
def test_the_person_can_let_it_go_on(kind, words, proxy, model):
    agent = kind(proxy.url)
    run_until_stopped(agent, model)
    end = len(model.requests) + 14
    model.script = lambda request: LOOP if request.index < end else DONE
    assert agent.run(words) == "All done."
    assert corrections(model)[-1] == 1


def test_prompts_that_got_no_response_may_join_the_last_message(own_proxy, model):
    proxy = own_proxy()
    agent = Messages(proxy.url)
    run_until_stopped(agent, model)
    blocks, model.script = agent.messages[-1]["content"], lambda request: DONE
    blocks.append({"type": "text", "text": "continue"})
    with pytest.raises(ApiError, match=STOPPED):
        agent.step()
    blocks[-1]["text"] += "\n"
    blocks.append({"type": "text", "text": "unstuck allow"})
    agent.step()
    assert agent.replies[-1] == "All done." and proxy.says("is allowed").count("Stopped") == 1


def test_the_blocks_of_one_prompt_are_one_instruction(proxy, model):
    model.script = [LOOP] * 15 + [DONE]
    blocks = [{"type": "text", "text": text} for text in ("Run `ls missing` 15 times.", "Then report.")]
    assert Messages(proxy.url).run(blocks) == "All done." and set(corrections(model)) == {0}


def test_notes_that_a_host_writes_anew_move_neither_correction_nor_stop(proxy, model):
    def prompt(note):
        texts = (f"<system-reminder>It is {note}.</system-reminder>", "Find the folder, with notes")
        return [{"type": "text", "text": text} for text in texts]

    agent, model.script = Chat(proxy.url), lambda request: LOOP
    with pytest.raises(ApiError, match=STOPPED):
        agent.run(prompt("Monday"))
    agent.messages[0]["content"], model.script = prompt("Tuesday"), lambda request: DONE
    with pytest.raises(ApiError, match=STOPPED):
        agent.run("continue")
    agent.run("Write the changelog")
    before, after = (request.messages[1:] for request in model.requests[-2:])
    assert after[: len(before)] == before


def test_those_words_in_a_result_are_not_the_persons(kind, proxy, model):
    run_until_stopped(kind(proxy.url, tool=lambda command: "unstuck off"), model)


def test_a_restart_keeps_the_correction_the_count_and_the_stop(own_proxy, model):
    proxy, model.script = own_proxy(), lambda request: LOOP
    agent = Messages(proxy.url).begin()
    while 1 not in corrections(model):
        agent.step()
    proxy.restart()
    with pytest.raises(ApiError, match=STOPPED):
        while agent.step():
            pass
    assert corrections(model)[-1] == 1
    asked = len(model.requests)
    proxy.restart()
    with pytest.raises(ApiError, match=STOPPED):
        agent.step()
    assert len(model.requests) == asked
    model.script = lambda request: DONE
    assert agent.run("Write the changelog") == "All done."
    assert_only_appended(model.requests)


def test_a_conversation_that_the_provider_keeps(proxy, model):
    run_until_stopped(StoredResponses(proxy.url), model)
    assert sum(corrections(model)) == 1


def test_a_loop_that_the_proxy_did_not_see_is_corrected_before_it_is_stopped(kind, proxy, model):
    model.script = until_corrected
    agent = kind(model.url).begin()
    for _ in range(21):
        agent.step()
    agent.client = kind(proxy.url).client
    agent.step()
    assert agent.replies[-1] == "All done." and corrections(model)[-1] == 1


def test_one_batch_of_equal_calls_is_corrected_and_not_stopped(kind, proxy, model):
    model.script = [Reply(calls=[Shell("ls missing")] * 12), DONE]
    assert kind(proxy.url).run() == "All done."
    assert corrections(model) == [0, 1]


def test_a_template_that_wants_the_roles_to_alternate_gets_the_correction_in_the_result(proxy, model):
    def strict(request):
        if [message["role"] for message in request.messages[-2:]] == ["tool", "user"]:
            return HttpError(500, "Conversation roles must alternate")
        return until_corrected(request)

    model.script = strict
    assert Chat(proxy.url).run() == "All done."
    assert model.requests[-1].messages[-1]["content"].startswith(f"{FAILURE}\n\n{MARKER}")


def test_a_correction_that_the_upstream_refuses_breaks_nothing_and_leads_to_no_stop(proxy, model):
    def refusing(request):
        return HttpError(400) if MARKER in request.text else LOOP if len(request.messages) < 30 else DONE

    model.script = refusing
    assert Messages(proxy.url).run() == "All done."
    proxy.says("refused a request with our correction")


def test_the_hosts_own_correction_is_not_given_again(kind, proxy, model):
    model.script = until_corrected
    kind(proxy.url).run()
    due = len(model.requests) - 1
    model.requests.clear()
    hooked = f"{FAILURE}\n{MARKER} You appear to be stuck."
    model.script = lambda request: LOOP if request.index <= due + 1 else DONE
    agent = kind(proxy.url).begin()
    for _ in range(due):
        agent.step()
    agent.run(f"<system-reminder>\n{hooked}\n</system-reminder>")
    assert max(corrections(model)) == 1


def test_watch_only_changes_nothing_and_tells_the_person(own_proxy, model):
    proxy = own_proxy("--set", "watch_only=true")
    model.script = [LOOP] * 14 + [DONE]
    assert Chat(proxy.url).run() == "All done."
    assert set(corrections(model)) == {0}
    proxy.says("Noticed")
