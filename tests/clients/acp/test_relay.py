"""The proxy as a program: bytes, exit statuses and signals."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.clients.acp.bench import line
from tests.support import UNSTUCK
from unstuck_protocol.framing import MAX_FRAME_BYTES

# It ignores the end of its input and SIGTERM, as does its child in a session of its own.
STUBBORN = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork() == 0:
    os.setsid()
    print(os.getppid(), os.getpid(), flush=True)
time.sleep(120)
"""


def run(*agent, input=b"", options=()):
    return subprocess.run([UNSTUCK, "acp", *options, "--", *agent], input=input, capture_output=True)


@contextmanager
def started(*agent):
    with subprocess.Popen(
        [UNSTUCK, "acp", "--", *agent], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as proxy:
        try:
            yield proxy
        finally:
            proxy.kill()


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_everything_passes_both_ways_byte_for_byte():
    traffic = b"".join(
        [
            b'\xef\xbb\xbf{ "id" : 1.0, "jsonrpc":"2.0", "method":"_new", "params":["\\u00e9\\ud83d"]}\r\n',
            b'[{"jsonrpc":"2.0","id":1,"method":"x"}, 7 ,{"jsonrpc":"2.0","id":1,"result":null}]\n',
            b"\n[]\nnot JSON \xff\x00\n",
            b"[" * 100_000 + b"\n",
            line({"method": "_large", "params": {"text": "x" * 3_000_000}}),
            b"y" * (MAX_FRAME_BYTES + 1) + b"\n",
            b"no line end",
        ]
    )
    done = run("cat", input=traffic)
    assert (done.returncode, done.stderr, done.stdout == traffic) == (0, b"", True)


@pytest.mark.parametrize(("ending", "status"), [("exit 7", 7), ("kill -9 $$", 137)])
def test_the_agents_stderr_and_exit_status_are_ours(ending, status):
    done = run("sh", "-c", f"echo out; printf 'err\\377' >&2; {ending}")
    assert (done.returncode, done.stdout, done.stderr) == (status, b"out\n", b"err\xff")


def test_a_missing_agent_is_named():
    done = run("no-such-agent")
    assert (done.returncode, done.stdout) == (127, b"")
    assert b"cannot run 'no-such-agent'" in done.stderr


def test_flags_reach_the_session():
    params = {"sessionId": "s", "prompt": [{"type": "text", "text": "/unstuck"}]}
    asked = line({"id": 1, "method": "session/prompt", "params": params})
    done = run("cat", input=asked, options=["--set", "enabled=false"])
    assert b"unstuck is off" in done.stdout
    assert json.loads(done.stdout.splitlines()[-1])["result"] == {"stopReason": "end_turn"}


def test_we_exit_with_the_agent_though_its_child_holds_the_pipe():
    with started("sh", "-c", "exec 3<&0; cat <&3 & exit 5") as proxy:
        assert proxy.wait(60) == 5


@pytest.mark.parametrize("ending", ["eof", "sigterm"])
def test_no_orphan_is_left(ending):
    with started(sys.executable, "-c", STUBBORN) as proxy:
        family = [int(pid) for pid in proxy.stdout.readline().split()]
        assert [is_alive(pid) for pid in family] == [True, True]
        proxy.stdin.close() if ending == "eof" else proxy.send_signal(signal.SIGTERM)
        assert proxy.wait(60) == 137
        assert not any(map(is_alive, family))


def test_an_editor_that_stops_listening_ends_the_agent():
    with started("sh", "-c", "echo a; read b; echo c; read d; exit 4") as proxy:
        proxy.stdout.readline()
        proxy.stdout.close()
        proxy.stdin.write(b"b\n")
        proxy.stdin.flush()
        assert proxy.wait(60) == 4
