"""The command, and whom it serves."""

import signal
import subprocess
import sys

import httpx2
import psutil
import pytest

from tests.clients.proxy.agents import KEY, ApiError, Messages
from tests.clients.proxy.scripts import DONE, LOOP, looping
from tests.hosts.rig import HttpError
from tests.support import UNSTUCK


def test_it_listens_on_loopback_and_prints_the_line_to_paste(proxy, raw):
    assert f"OPENAI_BASE_URL={proxy.url}/v1 ANTHROPIC_BASE_URL={proxy.url}\n" in proxy.greeting
    assert f"OPENAI_BASE_URL={raw.proxy.url} " in raw.proxy.greeting
    sockets = psutil.Process(proxy.process.pid).net_connections()
    assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]


def test_an_upstream_may_hold_the_version(own_proxy, model):
    proxy, model.script = own_proxy(upstream=f"{model.url}/v1/"), [looping("text", stream=False), DONE]
    assert proxy.greeting.endswith(f"export OPENAI_BASE_URL={proxy.url}\n")
    request = {"messages": [{"role": "user", "content": "Hello"}], "tools": [{"name": "bash"}]}
    assert "All done." in httpx2.post(f"{proxy.url}/messages", json=request, timeout=60).text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Origin": "https://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "LocalHost:1", "Origin": "http://localhost:3000"}, 200),
    ],
)
def test_a_foreign_host_or_origin_is_refused(raw, headers, status):
    assert httpx2.get(f"{raw.proxy.url}/v1/models", headers=headers).status_code == status
    assert len(raw.requests) == (status == 200)


def test_no_target_leads_away_from_the_upstream(raw, model):
    other = model.url.removeprefix("http://")
    with httpx2.Client() as client:
        absolute = client.get(raw.proxy.url, extensions={"target": f"http://{other}/x".encode()})
        assert absolute.status_code == 403
        client.get(f"{raw.proxy.url}//{other}/x")
    assert [each.path for each in raw.requests] == [f"/base//{other}/x"]


def test_a_websocket_is_told_to_fall_back(raw):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "MDEyMzQ1Njc4OWFiY2RlZg=="
    assert httpx2.get(f"{raw.proxy.url}/v1/responses", headers=upgrade).status_code == 426


def test_a_key_passes_and_is_neither_said_nor_stored(own_proxy, model):
    proxy = own_proxy()
    failure = HttpError(429, f"Too many requests for {KEY}", {"retry-after-ms": 1})
    model.script = lambda request: LOOP if request.index else failure
    with pytest.raises(ApiError):
        Messages(proxy.url).run()
    assert KEY in str(model.requests[-1].headers)
    proxy.says("Stopped")
    stored = [path.read_bytes() for path in proxy.home.rglob("*") if path.is_file()]
    assert len(stored) > 1 and not any(KEY.encode() in each for each in stored)


def test_ctrl_c_ends_it_quietly(own_proxy):
    proxy = own_proxy()
    proxy.process.send_signal(signal.SIGINT)
    assert proxy.process.wait(30) == 0 and proxy.said == ""


@pytest.mark.parametrize("upstream", ["localhost:1", "ftp://127.0.0.1:1", "http://me:secret@127.0.0.1:1"])
def test_a_wrong_upstream_is_refused_with_an_example(upstream):
    done = subprocess.run(
        [UNSTUCK, "proxy", "--upstream", upstream], capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 2 and "expected a URL like" in done.stderr and "secret" not in done.stderr


def test_a_port_in_use_is_named(proxy, model):
    argv = [UNSTUCK, "proxy", "--upstream", model.url, "--port", str(proxy.port)]
    done = subprocess.run(argv, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and f"cannot listen on {proxy.port}" in done.stderr


def test_other_commands_do_not_import_the_http_libraries():
    code = (
        "import sys; from unstuck_clients.cli import cli; cli(['--help'], standalone_mode=False);"
        "print({'anycorn', 'httpx2'} & sys.modules.keys())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "proxy" in printed and printed.endswith("set()\n")
