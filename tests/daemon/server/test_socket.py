import contextlib
import json
import stat
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import LOOP, Connection, Daemon, message, types


class Server:
    def __init__(self, stack):
        self.stack = stack
        # A socket's path must be short.
        self.path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "s"

    def start(self, *options):
        self.process = self.stack.enter_context(Daemon("--socket", str(self.path), *options)).process
        return self

    def connect(self):
        while self.process.poll() is None:
            with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
                return self.stack.enter_context(contextlib.closing(Connection(self.path)))
            time.sleep(0.01)
        raise AssertionError(self.process.stderr.read())


@pytest.fixture
def server():
    with contextlib.ExitStack() as stack:
        yield Server(stack)


def test_connections_share_sessions_and_the_host_hears_what_another_does(server):
    host, person = server.start().connect(), server.connect()
    assert stat.S_IMODE(server.path.stat().st_mode) == 0o600
    host.call("prompt", session="s", text="Deploy.")
    assert person.result("session/control", session="s", action="off")["epoch"] == 1
    assert types(host.events()) == ["disabled"]
    person.result("shutdown")
    assert (server.process.wait(30), server.path.exists(), host.reader.read()) == (0, False, b"")


def test_a_second_daemon_leaves_the_first_alone_and_a_stale_socket_is_replaced(server):
    server.start().connect()
    first = server.process
    assert server.start().process.wait(30) == 2
    assert b"another daemon" in server.process.stderr.read()
    first.kill()
    first.wait()
    assert server.start().connect().result("sessions/list") == {"sessions": []}


def test_a_file_in_the_sockets_place_is_kept(server):
    server.path.write_text("mine")
    assert (server.start().process.wait(30), server.path.read_text()) == (2, "mine")


def test_it_exits_when_idle_but_not_while_a_session_is_off(server):
    person = server.start("--idle-exit", "1").connect()
    person.call("session/control", session="s", action="off")
    person.close()
    with pytest.raises(Exception, match="timed out"):
        server.process.wait(2.5)
    person = server.connect()
    person.call("session/control", session="s", action="on")
    person.close()
    assert server.process.wait(30) == 0


def test_a_host_that_stops_reading_stalls_only_itself_and_loses_no_stop(server):
    deaf, other = server.start("--set", "policy=stop").connect(), server.connect()
    status = json.dumps({**message("session/status", session="s"), "id": "x"}).encode() + b"\n"
    deaf.write(status * 200)
    deaf.notify("stream/delta", session="s", channel="thinking", text=LOOP)
    deaf.socket.settimeout(1)
    with pytest.raises(TimeoutError):
        deaf.socket.sendall(status * 100_000)
    assert other.result("session/status", session="s")["state"] == "stopped"
    deaf.socket.settimeout(None)
    replies = [deaf.read() for _ in range(202)]
    assert replies[-1]["params"]["type"] == "stopped"
    deaf.close()
    assert other.result("turn/end", session="t") == {"events": []}


def test_a_flood_on_one_session_leaves_room_for_another(server):
    flooder, other = server.start().connect(), server.connect()
    burst = (json.dumps(message("turn/end", session="flood")).encode() + b"\n") * 10_000
    under_way, answered = threading.Event(), threading.Event()

    def flood():
        """True if it was still flooding when the other had its answer."""
        for _ in range(200):
            flooder.write(burst)
            under_way.set()
            if answered.is_set():
                return True
        return False

    with ThreadPoolExecutor() as pool:
        flooding = pool.submit(flood)
        under_way.wait()
        result = other.result("stream/delta", session="s", channel="thinking", text=LOOP)
        answered.set()
        assert (types(result["events"]), flooding.result()) == (["detected", "corrected"], True)
