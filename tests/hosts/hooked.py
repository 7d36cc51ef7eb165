"""What the tests of the hook hosts share."""

import json
import re
import sys
from contextlib import contextmanager

from tests.clients.hooks.machine import kill_daemon
from tests.clients.install.test_install import USER_FILES
from tests.hosts.rig import Reply, Shell

CORRECTION = "[unstuck] You appear to be stuck."
LOOP = Reply(calls=[Shell("ls missing-folder")])
DONE = Reply("All done.")


@contextmanager
def installed(host, *flags):
    done = host.execute(["unstuck", "install", host.name, *flags])
    assert done.returncode == 0, done.stderr
    try:
        yield host
    finally:
        kill_daemon(host.runtime)


def trust_hooks(codex):
    """What a person does in /hooks."""
    server = codex.spawn([codex.program, "app-server"], stdin=-1)
    client = {"clientInfo": {"name": "test", "version": "1"}}
    for id, (method, params) in enumerate(
        [("initialize", client), ("hooks/list", {"cwds": [str(codex.cwd)]})]
    ):
        print(json.dumps({"id": id, "method": method, "params": params}), file=server.stdin, flush=True)
        answer = next(message for message in map(json.loads, server.stdout) if message.get("id") == id)
    server.communicate(timeout=60)
    with (codex.home / ".codex/config.toml").open("a") as config:
        for hook in answer["result"]["data"][0]["hooks"]:
            if hook["trustStatus"] != "trusted":
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


@contextmanager
def guarded(host, python=sys.executable):
    """Installed and trusted, with `python` in the entries."""
    with installed(host, "--hooks-only"):
        path = host.home / USER_FILES[host.name]
        text, count = re.subn(r'(?<="command": ")\S+', str(python), path.read_text())
        assert count
        path.write_text(text)
        if host.name == "codex":
            trust_hooks(host)
        yield host


def corrections(requests):
    """How many corrections each request holds."""
    return [request.text.count(CORRECTION) for request in requests]


def status(host):
    return host.execute(["unstuck", "status", "--all"]).stdout


def healthy_work():
    """The same check after each change, with a result that moves on."""
    changes = [f"echo {word} >> notes.txt" for word in ("alpha", "beta", "gamma", "delta")]
    return [Reply(calls=[Shell(change), Shell("cat notes.txt")]) for change in changes] + [DONE]


def assert_untouched(host, model, run):
    assert run.returncode == 0 and "All done." in run.stdout
    assert len(model.requests) == 5 and "[unstuck]" not in model.requests[-1].text
    assert "watching, 0 corrections" in status(host)


def work_that_loses_the_daemon(host):
    def kill():
        assert kill_daemon(host.runtime)

    script = healthy_work()
    script[2] = Reply(calls=script[2].calls, before=kill)
    return script


def assert_alike_runs_are_corrected(host, model, *resume):
    model.script = lambda request: Reply("I changed the linker flags, and the build gives the same output.")
    host.run("Fix the build")
    for _ in range(2):
        host.run("continue", *resume)
    assert [bool(count) for count in corrections(model.requests)] == [False, False, False, True]
    assert "watching, 1 correction" in status(host)
