"""What the tests of the three hook hosts share."""

from contextlib import contextmanager

from tests.clients.hooks.machine import kill_daemon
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


def corrections(requests):
    """How many corrections each request holds."""
    return [request.text.count(CORRECTION) for request in requests]


def status(host):
    return host.execute(["unstuck", "status"]).stdout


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
