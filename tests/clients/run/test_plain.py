"""A headless host that was not asked for its stream."""

import json
import shlex

import pytest

from tests.clients.run.test_program import in_an_empty_folder, run  # noqa: F401
from tests.clients.streams.records import CONVERSATION, Claude, lines
from unstuck_clients.hosts.command_line import missing_stream_flag, with_stream

CLAUDE = "--output-format stream-json --verbose --include-partial-messages"


@pytest.mark.parametrize(
    ("typed", "started"),
    [
        ("claude -p go", f"claude {CLAUDE} -p go"),
        ("claude --output-format=json --print go", f"claude {CLAUDE} --print go"),
        ("claude -p -- --output-format", f"claude {CLAUDE} -p -- --output-format"),
        ("env A=b timeout 5m /bin/claude -p go", f"env A=b timeout 5m /bin/claude {CLAUDE} -p go"),
        ("npx -y @openai/codex exec -o last go", "npx -y @openai/codex exec --json -o last go"),
        ("gemini -o text -p go", "gemini --output-format stream-json -p go"),
        ("opencode run --pure go", "opencode run --format json --thinking --pure go"),
        ("pi -p go", "pi --mode json -p go"),
    ],
)
def test_the_stream_is_asked_for(typed, started):
    assert with_stream(shlex.split(typed))[0] == shlex.split(started)


@pytest.mark.parametrize(
    ("typed", "missing"),
    [
        ("claude go", "--output-format stream-json"),
        ("./benchmark claude -p go", "--output-format stream-json"),
        ("sh -c 'codex exec go | tee log'", "--json"),
        ("gemini -o json -p go", "--output-format stream-json"),
        ("pi -p '/loop 5m go'", "--mode json"),
        ("sh -c 'codex exec --json go | tee log'", None),
        ("claude -p go --output-format stream-json --verbose", None),
        ("make -p", None),
    ],
)
def test_any_other_command_runs_as_typed(typed, missing):
    argv = shlex.split(typed)
    assert (with_stream(argv), missing_stream_flag(argv)) == (None, missing)


def claude(folder, *outputs):
    """A program that prints the next of these at each start, and the last from then on."""
    for number, output in enumerate(outputs):
        (folder / f"out{number}").write_bytes(output if isinstance(output, bytes) else lines(output))
    script = '#!/bin/sh\nset -- out?\ncat "$1"\ntest -z "$2" || rm "$1"\n'
    (folder / "claude").write_text(script)
    (folder / "claude").chmod(0o700)
    return "./claude", "-p", "Fix it"


def answer(host, text):
    return [*host.start(), *host.say(text), host.end()[0] | {"result": text}]


def test_only_the_answer_that_stands_is_printed(tmp_path):
    host = Claude()
    command = claude(tmp_path, host.start() + host.fail("API Error: 529"), answer(host, "Fertig ✓"))
    done = run("--set", "retry_base_s=0.01", *command)
    assert (done.returncode, done.stdout.decode()) == (0, "Fertig ✓\n")


def test_each_round_prints_its_answer(tmp_path):
    host = Claude()
    command = claude(tmp_path, answer(host, "Building"), answer(host, "Deployed"))
    assert run("--every", "0.01s", "--set", "rounds_max=2", *command).stdout == b"Building\nDeployed\n"


@pytest.mark.parametrize("verbose", [[], ["--verbose"]])
def test_after_a_stop_json_is_an_error(tmp_path, verbose):
    host = Claude()
    done = run(*claude(tmp_path, host.start() + host.same_calls(30)), "--output-format", "json", *verbose)
    result = json.loads(done.stdout)[-1] if verbose else json.loads(done.stdout)
    assert (done.returncode, result["is_error"], result["session_id"]) == (3, True, CONVERSATION)


def test_what_is_no_record_passes_through(tmp_path):
    assert run(*claude(tmp_path, b"Usage: \xff\n{}\nclaude"), "--help").stdout == b"Usage: \xff\n{}\nclaude"


def test_opencodes_plugin_is_left_in_charge(tmp_path):
    (tmp_path / ".opencode/plugins").mkdir(parents=True)
    (tmp_path / ".opencode/plugins/unstuck.ts").touch()
    assert with_stream(["opencode", "run", "go"]) is None
