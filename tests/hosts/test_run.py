"""`unstuck run` round each released host that prints a JSON stream."""

import json
import os
import shlex
import signal

import psutil
import pytest

from tests.hosts.hooked import installed
from tests.hosts.rig import Call, HttpError, Repeat, Reply, Shell
from tests.hosts.rig.wires import TOKENS

STREAMING_HOSTS = ["claude-code", "codex", "gemini", "opencode", "pi"]
TASK = "Find out why the build is broken"
CORRECTION = "[unstuck] You appear to be stuck"
RUMINATION = "Perhaps the cache is stale, so I should look at the cache again before I go any further. "
# opencode's own retries cannot be switched off, only hurried.
OVERLOADED = HttpError(503, "overloaded", {"retry-after-ms": "10"})

each_host = pytest.mark.parametrize("host", STREAMING_HOSTS, indirect=True)


def supervised(host, *options, flags=(), wrapper=(), stream=True):
    argv = [*wrapper, *host.argv(TASK, *flags, stream=stream)]
    run = host.execute(["unstuck", "run", "--events", "../events", *options, "--", *argv], timeout=170)
    return run, [event["type"] for event in written(host)[:-1]]


def written(host):
    return [json.loads(line) for line in (host.root / "events").read_text().splitlines()]


def merge_settings(host, path, **sections):
    settings = json.loads((host.home / path).read_text())
    host.write(path, settings | {key: settings.get(key, {}) | value for key, value in sections.items()})


def without_own_loop_guard(host):
    if host.name == "gemini":
        merge_settings(host, ".gemini/settings.json", model={"disableLoopDetection": True})


def without_own_retries(host):
    if host.name == "claude-code":
        host.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    elif host.name == "codex":
        config = (host.home / ".codex/config.toml").read_text()
        no_retries = "request_max_retries = 0\nstream_max_retries = 0\nenv_key"
        host.write(".codex/config.toml", config.replace("env_key", no_retries))
    elif host.name == "gemini":
        merge_settings(host, ".gemini/settings.json", general={"maxAttempts": 1})
    elif host.name == "pi":
        merge_settings(host, ".pi/agent/settings.json", retry={"enabled": False})


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def same_call(_request):
    return Reply(calls=[Shell("cat missing.txt")])


@each_host
def test_a_loop_is_corrected_by_resuming_and_then_stopped(host, model):
    without_own_loop_guard(host)
    server = Reply(calls=[Shell("nohup sleep 600 > /dev/null 2>&1 & echo $! > server")])
    model.script = lambda request: same_call(request) if request.index else server
    run, events = supervised(host, stream=False)
    assert not is_alive(int((host.cwd / "server").read_text()))
    assert (run.returncode, run.stdout) == (3, ""), run.stderr
    assert events == ["detected", "corrected", "detected", "stopped"]
    assert "unstuck: Stopped (call_cycle)" in run.stderr
    assert written(host)[-1]["session_id"] in run.stderr.splitlines()[-1]
    resumed = next(request for request in model.requests if CORRECTION in request.text)
    assert resumed.text.count(TASK) == model.requests[0].text.count(TASK)
    assert "missing.txt" in resumed.text
    assert model.requests[-1].text.count(CORRECTION) == 1


@each_host
def test_a_healthy_run_is_untouched_and_hooks_are_told_to_stand_down(host, model):
    model.script = [
        Reply(
            "First the sources.", thinking="Where to start?", calls=[Shell("ls /"), Shell("cat missing.txt")]
        ),
        Reply(calls=[Shell("printenv UNSTUCK_SUPERVISED > seen.txt")]),
        Reply("A file is missing."),
    ]
    run, events = supervised(host)
    assert (run.returncode, events, len(model.requests)) == (0, [], 3)
    assert run.stderr.count("unstuck:") == 1
    assert written(host)[-1]["tokens"] == 3 * 2 * TOKENS
    assert "A file is missing." in json.dumps(run.events)
    assert (host.cwd / "seen.txt").read_text() == "1\n"


@each_host
def test_a_passing_error_is_resumed_without_redoing_the_work(host, model):
    without_own_retries(host)

    def script(request):
        if "[unstuck]" in request.text:
            return Reply("Done.")
        return OVERLOADED if request.index else Reply(calls=[Shell("echo once >> log.txt")])

    model.script = script
    run, events = supervised(host, "--set", "retry_base_s=0.1")
    assert (run.returncode, events) == (0, ["retry"]), run.stderr
    assert TASK in model.requests[-1].text
    assert "log.txt" in model.requests[-1].text
    assert (host.cwd / "log.txt").read_text() == "once\n"


@each_host
def test_an_error_on_the_first_request_keeps_the_task(host, model):
    without_own_retries(host)
    tries = 6 if host.name == "opencode" else 1
    model.script = lambda request: OVERLOADED if request.index < tries else Reply("Done.")
    run, events = supervised(host, "--set", "retry_base_s=0.1")
    assert (run.returncode, events) == (0, ["retry"]), run.stderr
    assert TASK in model.requests[-1].text


@each_host
def test_a_permanent_error_is_not_retried(host, model):
    without_own_retries(host)
    model.script = lambda request: HttpError(401, "invalid API key")
    run, events = supervised(host)
    assert (events, run.returncode != 0) == (["gave-up"], True), run.stderr
    assert not any("[unstuck]" in request.text for request in model.requests)


@pytest.mark.parametrize("host", ["claude-code", "copilot"], indirect=True)
def test_a_404_that_the_host_blames_on_the_model_is_retried(host, model):
    model.script = lambda request: (
        Reply("Done.") if request.text.count("[unstuck]") > 1 else HttpError(404, "no route just now")
    )
    run, events = supervised(host, "--set", "retry_base_s=0.1")
    assert (run.returncode, events) == (0, ["retry", "retry"]), run.stderr


@pytest.mark.parametrize("host", ["claude-code", "gemini", "pi"], indirect=True)
def test_a_first_response_that_loops_is_cut_and_corrected(host, model):
    if host.pin == "pi-oldest":
        pytest.skip("it saves no session until a response has ended")
    without_own_loop_guard(host)
    model.script = lambda request: Reply("Done." if CORRECTION in request.text else Repeat(RUMINATION))
    run, events = supervised(host, flags=["--include-partial-messages"] * (host.name == "claude-code"))
    assert (run.returncode, events) == (0, ["detected", "corrected"]), run.stderr
    assert model.requests[0].was_cut()
    assert TASK in model.requests[-1].text


@each_host
def test_rounds_share_one_conversation_through_a_wrapper(host, model):
    model.script = [Reply("The build is at the compile stage."), Reply("All tests have now passed.")]
    run, _ = supervised(host, "--every", "0.1s", "--set", "rounds_max=2", wrapper=["env", "TZ=UTC"])
    assert run.returncode == 0, run.stderr
    assert f"[loop, round 2] {TASK}" in model.requests[1].text
    assert "compile stage" in model.requests[1].text
    assert written(host)[-1]["tokens"] == 2 * 2 * TOKENS


@each_host
def test_sigterm_during_a_call_leaves_no_orphan(host, model):
    os.mkfifo(host.cwd / "started")
    model.script = lambda request: Reply(calls=[Shell("echo > started; sleep 600")])
    process = host.spawn(["unstuck", "run", "--", *host.argv(TASK, stream=True)])
    (host.cwd / "started").read_text()
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGTERM)
    process.communicate(timeout=60)
    assert process.returncode == 143
    assert len(family) >= 2
    assert not [each for each in family if is_alive(each.pid)]


def test_resuming_through_npx_keeps_the_flags(pi, model):
    (pi.cwd / "node_modules").symlink_to(pi.program.removesuffix("/.bin/pi"))
    model.script = lambda request: Reply("Done.") if CORRECTION in request.text else same_call(request)
    argv = ["npx", "--offline", "pi", "--mode", "json", "--append-system-prompt", "Be terse", "-p", TASK]
    run = pi.execute(["unstuck", "run", "--", *argv])
    assert run.returncode == 0, run.stderr
    assert CORRECTION in model.requests[-1].text
    assert "Be terse" in model.requests[-1].text


def test_a_subagents_loop_is_told_to_its_parent(claude_code, model):
    def script(request):
        if CORRECTION in request.text:
            return Reply("I will do it myself.")
        if TASK not in request.text:
            return same_call(request)
        return Reply(
            calls=[Call("Agent", {"description": "Look", "prompt": "Look", "run_in_background": False})]
        )

    model.script = script
    run, events = supervised(claude_code)
    assert (run.returncode, events) == (0, ["detected", "corrected"]), run.stderr
    assert "was a subagent's" in model.requests[-1].text


@each_host
def test_without_the_stream_flags_the_output_is_the_hosts_own(host, model):
    replies = [Reply("First the sources.", calls=[Shell("ls /")]), Reply("A file is missing.\nDas wär’s.")]
    model.script = replies * 2
    run, events = supervised(host, stream=False)
    assert (run.returncode, events, run.stdout) == (0, [], host.run(TASK).stdout)


def test_claude_codes_json_is_one_document_after_a_correction(claude_code, model):
    model.script = lambda request: Reply("Done.") if CORRECTION in request.text else same_call(request)
    run, events = supervised(claude_code, flags=["--output-format", "json"], stream=False)
    assert (events, json.loads(run.stdout)["result"]) == (["detected", "corrected"], "Done.")


@pytest.mark.parametrize(
    ("host", "flags"),
    [("claude-code", []), ("claude-code", ["--hooks-only"]), ("opencode", []), ("pi", [])],
    indirect=["host"],
)
def test_a_stop_by_the_installed_guard_is_no_success(host, model, flags):
    model.script = same_call
    with installed(host, *flags):
        run = host.execute(["unstuck", "run", "sh", "-c", f"{shlex.join(host.argv(TASK))} | cat"])
        assert "1 stop." in host.execute(["unstuck", "log"]).stdout
    assert run.returncode == 3, run.stderr
    assert "only a guard installed in the agent can see its calls" in run.stderr
    assert f"To resume: {host.program_name} --" in run.stderr


FAILING_PATCH = Call("apply_patch", "*** Begin Patch\n*** Update File: gone\n@@\n-a\n+b\n*** End Patch")


@pytest.mark.parametrize(
    ("host", "call"),
    [
        ("codex", FAILING_PATCH),
        ("codex", Call("exec_command", {"wrong": 1})),
        ("claude-code", Call("Read", {"wrong": 1})),
        ("gemini", Call("read_file", {"wrong": 1})),
        ("opencode", Call("no_such_tool", {})),
        ("pi", Call("no_such_tool", {})),
    ],
    indirect=["host"],
)
def test_calls_that_the_host_rejects_are_seen(host, model, call):
    without_own_loop_guard(host)
    model.script = lambda request: Reply("Done.") if CORRECTION in request.text else Reply(calls=[call])
    run, events = supervised(host)
    assert (run.returncode, events) == (0, ["detected", "corrected"]), run.stderr


def test_codex_is_stopped_at_the_token_limit_in_the_middle_of_a_run(codex, model):
    model.script = lambda request: Reply(calls=[Shell(f"touch {request.index}; ls; sleep 0.2")])
    run, _ = supervised(codex, "--max-tokens", str(5 * TOKENS))
    assert (run.returncode, written(codex)[-1]["kind"]) == (3, "max_tokens"), run.stderr


@pytest.mark.parametrize("host", [*STREAMING_HOSTS, "copilot"], indirect=True)
def test_the_correction_names_the_call_and_the_agent_may_answer_it(host, model):
    without_own_loop_guard(host)
    answer = Reply("unstuck: deliberate, another job is about to write it.", calls=[Shell("cat missing.txt")])
    afterwards = iter([answer, *[same_call(None)] * 8, Reply("It never came.")])
    model.script = lambda request: next(afterwards) if CORRECTION in request.text else same_call(request)
    run, events = supervised(host)
    assert (run.returncode, events) == (0, ["detected", "corrected", "deliberate", "notice"]), run.stderr
    assert "Repeated: `cat missing.txt`" in model.requests[-1].text
    assert TASK in model.requests[-1].text
