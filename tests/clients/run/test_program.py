"""The real `unstuck run`, round small shell scripts."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.clients.streams.records import CONVERSATION, Claude, lines
from unstuck_clients.routes.run.announcer import Announcer
from unstuck_clients.routes.run.outcome import Outcome
from unstuck_protocol import Detection, Onset, Stopped

RUN = [sys.executable, "-m", "unstuck_clients", "run"]
# For tests that sit out the time between the polite signal and the kill.
_SHORT_GRACE = (
    "import unstuck_clients.routes.run.process_launcher as m, unstuck_clients.cli as c;"
    "m.GRACE_S = 0.3; c.cli()"
)
HASTY_RUN = [sys.executable, "-c", _SHORT_GRACE, "run"]
LOOP = "while :; do printf 'I should check the cache once more before I go on. '; done"
# Prints the ids of a child in its group and of one in a session of its own, once both are there.
FAMILY = f"""sleep 600 & {sys.executable} -c '
import os, sys, time
os.setsid(); print(sys.argv[1], os.getpid(), flush=True); time.sleep(600)' $! &"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "UNSTUCK_SUPERVISED"):
        monkeypatch.delenv(name, raising=False)


def run(*arguments, input=b"", **options):
    return subprocess.run([*RUN, *arguments], input=input, capture_output=True, timeout=60, **options)


def start(script, *options, program=RUN):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*program, *options, "--", "sh", "-c", script], **pipes)


def alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_input_output_and_status_pass_through_unchanged():
    data = bytes(range(256)) + os.urandom(300_000)
    done = run("--", "sh", "-c", "cat; printf 'a\\377\\r' >&2; exit 7", input=data)
    assert (done.returncode, done.stdout) == (7, data)
    assert done.stderr.startswith(b"a\xff\r\nunstuck: Failed, with exit status 7: ")


def test_output_with_no_newline_comes_at_once():
    with start("printf ready; read answer; printf $answer") as process:
        assert process.stdout.read(5) == b"ready"
        assert process.communicate(b"go\n")[0] == b"go"


@pytest.mark.parametrize(
    ("command", "status"), [(["sh", "-c", "kill -9 $$"], 137), (["no-such-program"], 127), (["/"], 126)]
)
def test_status_as_a_shell_gives_it(command, status):
    assert run(*command).returncode == status


@pytest.mark.parametrize(
    "options", [["--every", "soon"], ["--resume-with", "agent"], ["--events", "no/file"]]
)
def test_a_bad_option_is_named_and_nothing_runs(options, tmp_path):
    done = run(*options, "touch", "ran")
    assert (done.returncode, (tmp_path / "ran").exists()) == (2, False)
    assert options[0].encode() in done.stderr


def test_a_loop_is_stopped_and_reported_everywhere(tmp_path):
    github = os.environ | {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary"}
    done = run("--events", "events", "sh", "-c", f"printf working >&2; {LOOP}", env=github)
    detected, stopped, _outcome = map(json.loads, (tmp_path / "events").read_text().splitlines())
    kind, reason = stopped["detection"]["kind"], stopped["detection"]["reason"]
    assert (done.returncode, detected["type"], stopped["type"]) == (3, "detected", "stopped")
    assert done.stderr.decode().splitlines()[:-1] == [
        "working",
        f"::error title=unstuck stopped the agent ({kind})::{reason}",
        f"unstuck: Stopped ({kind}): {reason}",
        "unstuck: The agent got no correction, because it cannot be resumed: see --resume-with.",
    ]
    assert kind in (tmp_path / "summary").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], b"see --resume-with"), (["--resume-with", "echo {session} {message}"], b"no id for {session}")],
)
def test_a_stop_without_a_correction_says_why(options, cause):
    done = run(*options, "--", "sh", "-c", LOOP)
    assert done.returncode == 3 and cause in done.stderr


def test_a_reason_stays_text_for_github(tmp_path):
    said, detection = [], Detection("rule", "<b>[x](y) 5%0A\n::warning::\x1b", Onset(0))
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary"}
    announcer = Announcer(said.append, None, github)
    announcer.tell(Stopped("main", 1, 1, detection, False))
    figures = {"duration_s": 1, "steps": 1, "tokens": 0, "retries": 0, "saw_calls": True}
    announcer.conclude(announcer.tally.summary(Outcome(3, detection), resume=["a", "b\n# c"], **figures))
    assert "\n# c" not in (tmp_path / "summary").read_text()
    assert said[0].endswith(r"::<b>[x](y) 5%250A\n::warning::\x1b")
    assert r"\<b\>\[x\]\(y\)" in (tmp_path / "summary").read_text()


def test_a_host_is_resumed_with_its_flags_and_without_the_first_input(tmp_path):
    host = Claude()
    (tmp_path / "stream").write_bytes(lines(host.start() + host.same_calls(30)))
    program = tmp_path / "claude"
    program.write_text(
        '#!/bin/sh\necho "$UNSTUCK_SUPERVISED $(head -c 3) $*" >> calls\ncat stream\nsleep 600\n'
    )
    program.chmod(0o700)
    assert run("--", str(program), *host.argv[1:], input=b"onetwo").returncode == 3
    first, second = (tmp_path / "calls").read_text().splitlines()
    assert first == "1 one -p Fix it --output-format stream-json --verbose"
    assert second.startswith(
        f"1  -p --output-format stream-json --verbose --resume {CONVERSATION} [unstuck] "
    )


def test_a_restart_gets_the_same_input_again():
    script = "cat; test -e tried && exit; touch tried; echo 'API Error: 529' >&2; exit 1"
    done = run("--restart", "--set", "retry_base_s=0.01", "sh", "-c", script, input=b"the prompt\n")
    assert (done.returncode, done.stdout) == (0, b"the prompt\n" * 2)
    assert b"unstuck: Retry 1 in" in done.stderr


@pytest.mark.parametrize(
    ("file", "options", "rounds"),
    [("", [], 3), ("unattended = false", [], 2), ("unattended = false", ["--set", "unattended=true"], 3)],
)
def test_unattended_lies_beneath_files_and_flags(tmp_path, file, options, rounds):
    (tmp_path / "unstuck.toml").write_text(f"rounds_max = 3\n{file}")
    done = run("--every", "0.01s", *options, "sh", "-c", "echo Still running$UNSTUCK_SUPERVISED")
    assert (done.returncode, done.stdout) == (0, b"Still running\n" * rounds)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_the_command_and_leaves_no_orphan(number):
    # A shell's background jobs ignore SIGINT, so there the second signal's kill is needed.
    with start(f"trap 'echo told; exit' {number.name[3:]}; {FAMILY} wait") as process:
        children = process.stdout.readline().split()
        process.send_signal(number)
        assert process.stdout.readline() == b"told\n"
        if number == signal.SIGINT:
            process.send_signal(number)
        assert process.wait(30) == 128 + number
    assert [alive(pid) for pid in children] == [False, False]


def test_a_command_that_ignores_the_polite_signal_is_killed():
    with start(f"trap '' TERM; {FAMILY} read go; {LOOP}", program=HASTY_RUN) as process:
        children = process.stdout.readline().split()
        process.communicate(b"\n")
    assert process.returncode == 3
    assert [alive(pid) for pid in children] == [False, False]


def test_a_closed_stdout_ends_everything_with_only_the_summary():
    with start(f"{FAMILY} read go; echo more; wait") as process:
        children = process.stdout.readline().split()
        process.stdout.close()
        assert process.communicate(b"\n")[1].count(b"\n") == 1
    assert process.returncode == 141
    assert [alive(pid) for pid in children] == [False, False]


def test_a_stalled_reader_is_not_idleness_and_does_not_hold_up_the_time_limit():
    with start(
        "head -c 9000000 /dev/urandom", "--idle-timeout", "1s", "--max-time", "1.5s", program=HASTY_RUN
    ) as process:
        assert process.stderr.readline().startswith(b"unstuck: Stopped (max_time)")
        assert process.wait(30) == 3


def test_what_a_healthy_command_leaves_running_is_neither_ended_nor_waited_for():
    done = run("sh", "-c", "sleep 600 & echo $!")
    assert (done.returncode, alive(done.stdout)) == (0, True)
    os.kill(int(done.stdout), signal.SIGKILL)


def test_a_command_can_read_the_terminal_and_ctrl_c_then_ends_it():
    keyboard, terminal = os.openpty()
    login = "import os, sys; os.login_tty(os.dup(0)); os.execv(sys.argv[1], sys.argv[1:])"
    script = "sleep 600 & read one; read two < /dev/tty; echo got $one $two $!; read three"
    argv = [sys.executable, "-c", login, *HASTY_RUN, "--every", "1s", "sh", "-c", script]
    with subprocess.Popen(argv, stdin=terminal) as process, os.fdopen(keyboard, "rb") as screen:
        os.close(terminal)
        os.write(keyboard, b"a\nb\n")
        *words, child = next(line for line in screen if line.startswith(b"got")).split()
        os.write(keyboard, b"\x03")
        assert (words, process.wait(30), alive(child)) == ([b"got", b"a", b"b"], 130, False)


# The shell that starts it is gone by the time of the stop, as a host's shell is.
STRAY = "sh -c 'setsid {} sleep 600 > /dev/null 2>&1 & echo $!'"


@pytest.mark.parametrize("wrapper", ["", "env -i"])
def test_a_stop_ends_a_server_that_was_put_in_the_background(wrapper):
    done = run("sh", "-c", f"{STRAY.format(wrapper)}; {LOOP}")
    assert (done.returncode, alive(done.stdout.split()[0])) == (3, False)


def test_so_does_giving_up():
    done = run("sh", "-c", f"{STRAY.format('')}; echo 'API Error: 401 invalid API key' >&2; exit 1")
    assert (b"Gave up" in done.stderr, alive(done.stdout.split()[0])) == (True, False)


def test_a_stop_spares_what_the_run_did_not_start_and_what_disowned_it():
    inner = f"{STRAY.format('env UNSTUCK_RUN=')}; sleep 600"
    script = 'sleep 600 > /dev/null 2>&1 & echo $!; exec "$@"'
    argv = ["sh", "-c", script, "sh", *RUN, "--max-time", "1s", "sh", "-c", inner]
    spared = subprocess.run(argv, input=b"", capture_output=True, timeout=60).stdout.split()
    assert [alive(pid) for pid in spared] == [True, True]
    for pid in spared:
        os.kill(int(pid), signal.SIGKILL)
