"""What the tests of the two TypeScript adapters share."""

import json
import os
import signal
import time
from pathlib import Path

from tests.hosts.rig import Repeat, Reply, Shell
from tests.hosts.rig.sandbox import PYTHON_BIN
from unstuck import Guard

CLIENTS = Path(__file__).resolve().parents[2] / "clients"
CORRECTION = "[unstuck] You appear to be stuck."
LOOPED = "Perhaps the cache is stale, so I should look at the cache again before I decide anything. "
THINKING_LOOP = Reply(thinking=Repeat(LOOPED))
TEXT_LOOP = Reply(text=Repeat(LOOPED))
SAME_CALL = Reply(calls=[Shell("echo nothing to see here")])
WORDS = ("parser", "lexer", "cache", "router", "schema", "socket", "buffer", "logger")
HEALTHY_CALLS = [
    Reply(thinking=f"The {word} is next.", calls=[Shell(f"echo the {word} is in order | tee {word}.txt")])
    for word in WORDS
]


def loop_found_at_the_end():
    """Thinking that repeats just too little to be cut while it streams, and then a call."""
    for times in range(2, 200):
        guard = Guard()
        if not guard.delta("thinking", LOOPED * times) and guard.end_response():
            return Reply(thinking=LOOPED * times, calls=[Shell("printf sum-; expr 40 + 2")])
    raise AssertionError("no length of this loop is found only at the end")


def install(host, *flags):
    done = host.execute(["unstuck", "install", host.name, *flags])
    assert done.returncode == 0, done.stdout + done.stderr
    return host


def lose_unstuck(host, loader):
    """As if its environment had been deleted."""
    loader.write_text(loader.read_text().replace(str(PYTHON_BIN), "/gone"))
    host.env["PATH"] = host.env["PATH"].replace(f"{PYTHON_BIN}:", "")


def configure(host, **settings):
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
    (host.cwd / "unstuck.toml").write_text("".join(lines))


def corrections(model):
    """How many corrections each request held."""
    return [request.text.count(CORRECTION) for request in model.requests]


def journal(host):
    return host.execute(["unstuck", "log", "--json"]).events


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return found


def daemons(host):
    """The ids of the daemons that run in this sandbox's working folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().split(b"\0")
            if words[-2:] == [b"serve", b""] and (process / "cwd").resolve() == host.cwd:
                found.append(int(process.name))
        except OSError:
            continue
    return found


def kill_daemon(host):
    (daemon,) = daemons(host)
    os.kill(daemon, signal.SIGKILL)
