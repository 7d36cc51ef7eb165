"""What is healthy, and what cannot be read, passes as it is."""

import gzip
import json
import socket
import threading
import time
import uuid

import httpx2
import pytest

from tests.clients.proxy.agents import Chat
from tests.clients.proxy.raw import DONE_EVENT, SSE, chunk_of
from tests.clients.proxy.running import eventually, patched
from tests.clients.proxy.scripts import DONE, LOOP, SENTENCE, looping
from tests.hosts.rig import Reply, Shell
from tests.support import fresh_prose
from unstuck_clients.routes.proxy.app import MAX_REQUEST_BYTES

CHAT = "/v1/chat/completions"


def question(**more):
    return {"messages": [{"role": "user", "content": f"Explain {uuid.uuid4()}"}], "stream": True} | more


def post(raw, path=CHAT, **request):
    return httpx2.post(raw.proxy.url + path, timeout=60, **request or {"json": question()})


def streamed(raw):
    return httpx2.stream("POST", raw.proxy.url + CHAT, json=question(), timeout=30)


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("path", [CHAT, "/v1/messages", "/v1/responses"])
def test_a_healthy_exchange_passes_byte_for_byte(path, stream, proxy, model):
    model.script = [Reply(fresh_prose(300) + "é🙂", fresh_prose(300, 1), [Shell("ls"), Shell("pwd")])]
    field = "input" if "responses" in path else "messages"
    fields = {field: question()["messages"], "stream": stream, "tools": [{"name": "bash"}], "top_p": 1e-1}
    body = json.dumps(fields, indent=3).encode()
    headers = {"authorization": "Bearer key", "anthropic-beta": "one,two"}
    response = httpx2.post(proxy.url + path, content=body, headers=headers, timeout=60)
    (request,) = model.requests
    assert request.body == body and headers.items() <= request.headers.items()
    assert response.content == b"".join(request.sent)


@pytest.mark.parametrize(
    "chunks",
    [
        [chunk_of("One"), chunk_of(" two"), DONE_EVENT],
        [b": keep-alive\n\n", b"\xef\xbb\xbf" + chunk_of("One").replace(b"\n", b"\r\n"), b"data: [1]\n\n"],
        [chunk_of("One").replace(b"\n", b"\r"), chunk_of(" two").replace(b"\n", b"\r"), DONE_EVENT],
        [b'{"these": "are no events"}\n', b'{"but": "lines"}\n', b"\xff\xfe"],
        [
            b'data: {"choices": 5}\n\n',
            b'data: {"choices": [{"delta": {"tool_calls": 1}}]}\n\n',
            b"data: \xff\n\n",
        ],
    ],
)
def test_each_chunk_arrives_before_the_next_is_sent(raw, chunks):
    arrived = threading.Semaphore(0)
    raw.answer = lambda request: (200, SSE, (each for each in [*chunks] if arrived.acquire(timeout=30)))
    with streamed(raw) as response:
        received = response.iter_raw()
        for chunk in chunks:
            arrived.release()
            assert next(received) == chunk


def test_a_loop_is_found_wherever_the_bytes_are_divided(raw):
    loop = b"".join(chunk_of("é" + SENTENCE).replace(b"\n", b"\r\n") for _ in range(60))
    answers = iter([[loop[at : at + 7] for at in range(0, len(loop), 7)], [chunk_of("Cured."), DONE_EVENT]])
    raw.answer = lambda request: (200, SSE, next(answers))
    assert b"Cured." in post(raw).content


def test_thinking_in_the_field_reasoning_is_read(raw):
    thought = chunk_of(SENTENCE).replace(b"content", b"reasoning")
    answers = iter([[thought] * 60, [chunk_of("Cured."), DONE_EVENT]])
    raw.answer = lambda request: (200, SSE, next(answers))
    assert b"Cured." in post(raw).content


def test_compressed_bodies_are_read(raw):
    def whole(text):
        return gzip.compress(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    answers = iter([whole(SENTENCE * 80), whole("Cured.")])
    raw.answer = lambda request: (200, {"Content-Encoding": "gzip"}, [next(answers)])
    body = gzip.compress(json.dumps(question(stream=False)).encode())
    assert "Cured." in post(raw, content=body, headers={"content-encoding": "gzip"}).text
    first, second = raw.requests
    assert first.body == body and b"[unstuck]" in second.body and not second.headers["content-encoding"]


def test_other_paths_pass_with_one_notice(raw):
    raw.answer = lambda request: (302, {"Location": f"{raw.url}/elsewhere", "X-Own": "1"}, [b"moved"])
    for method in ("GET", "DELETE", "POST"):
        response = httpx2.request(method, f"{raw.proxy.url}/v1/models/a%2Fb?after=c%20d")
        assert (response.status_code, response.text, response.headers["x-own"]) == (302, "moved", "1")
    assert [each.path for each in raw.requests] == ["/base/v1/models/a%2Fb?after=c%20d"] * 3
    assert raw.proxy.says("not for Chat").count("not for Chat") == 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{not json", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'{"messages": "hello"}', "no list of messages"),
        (json.dumps(question(n=2)).encode(), "several choices"),
        (json.dumps(question()).encode() + b" " * MAX_REQUEST_BYTES, "larger than 32 MiB"),
    ],
    ids=["broken", "deep", "no list", "choices", "large"],
)
def test_a_request_that_cannot_be_read_passes_and_the_notice_names_the_cause(raw, body, cause):
    raw.answer = lambda request: (200, SSE, [chunk_of(SENTENCE)] * 60)
    assert post(raw, content=body).content == chunk_of(SENTENCE) * 60
    assert [each.body == body for each in raw.requests] == [True]
    assert raw.proxy.says(cause).count(cause) == 1


def test_a_stream_that_breaks_off_breaks_off_for_the_client(raw):
    raw.answer = lambda request: (200, SSE, [chunk_of("One"), b"data: {", None])
    received = []
    with pytest.raises(httpx2.RemoteProtocolError), streamed(raw) as response:
        received.extend(response.iter_raw())
    assert b"".join(received) == chunk_of("One") + b"data: {" and len(raw.requests) == 1


@pytest.mark.parametrize("has_begun", [True, False])
def test_a_client_that_hangs_up_closes_the_upstream_request(raw, has_begun):
    def silence(request):
        yield chunk_of("One")
        request.wait_for_hang_up()

    raw.answer = lambda request: (200, SSE, silence(request) if has_begun else [*silence(request)])
    body = json.dumps(question()).encode()
    with socket.create_connection(("127.0.0.1", raw.proxy.port)) as client:
        head = f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        client.sendall(head.encode() + body)
        client.recv(1) if has_begun else eventually(lambda: raw.requests)
    eventually(lambda: hasattr(raw.requests[0], "hung_up"))


def test_a_client_that_does_not_read_holds_the_upstream_back(raw):
    sent = []

    def flood():
        while len(sent) < 2000:
            sent.append(1)
            yield chunk_of("", padding="x" * 2**16)

    raw.answer = lambda request: (200, SSE, flood())
    with streamed(raw):
        eventually(lambda: sent)
        before = -1
        while before < (before := len(sent)):
            time.sleep(0.5)
        assert len(sent) < 1000  # the sockets' own buffers hold some


@pytest.mark.parametrize(
    "place",
    [
        "history.History.__init__",
        "conversation.Conversation.catch_up",
        "conversation.Conversation.hear",
        "conversation.Conversation.answered",
        "sse.Frames._parse",
        "shown.Shown.add",
    ],
)
def test_after_a_fault_of_ours_the_bytes_still_flow(place, own_proxy, model):
    module, _, function = place.partition(".")
    proxy = own_proxy(program=patched(module, f"{function} = fail"))
    model.script = [LOOP, Reply(fresh_prose(100)), DONE]
    assert Chat(proxy.url).run() == fresh_prose(100)
    assert Chat(proxy.url, stream=False).run() == "All done."
    said = proxy.says("A fault of ours")
    assert "text of the model's" not in said


def test_a_state_that_cannot_be_written_costs_a_notice_and_no_correction(own_proxy, model, tmp_path):
    (tmp_path / ".local").write_text("a file where the folder should be")
    proxy, model.script = own_proxy(), [looping("thinking"), LOOP, DONE]
    assert Chat(proxy.url).run() == "All done." and "[unstuck]" in model.requests[-1].text
    assert proxy.says("will not outlast a restart").count("will not outlast") == 1
