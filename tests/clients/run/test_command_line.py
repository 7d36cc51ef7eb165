import shlex

import pytest

from tests.clients.streams.records import Claude
from unstuck_clients.formats.streams import recognise
from unstuck_clients.hosts.command_line import prints_host_stream, read_host_command, with_conversation
from unstuck_clients.routes.run.plan import Plan

JSON = "--output-format stream-json"


@pytest.mark.parametrize(
    ("host", "typed", "resumed"),
    [
        (
            "claude-code",
            f"claude -p task {JSON} --max-turns 9",
            f"claude -p {JSON} --max-turns 9 --resume ID M",
        ),
        ("claude-code", f"claude {JSON} --tools A B -p task", f"claude {JSON} --tools A B -p --resume ID M"),
        ("claude-code", f"claude -c --session-id=a -r b {JSON} -- -task", f"claude {JSON} --resume ID M"),
        ("claude-code", f"claude --agent claude -p {JSON}", f"claude --agent claude -p {JSON} --resume ID M"),
        (
            "claude-code",
            "npx -y @anthropic-ai/claude-code@2.1 -p '- a list' --output-format=stream-json",
            "npx -y @anthropic-ai/claude-code@2.1 -p --output-format=stream-json --resume ID M",
        ),
        ("claude-code", f"node cli.js -p task {JSON}", f"node cli.js -p {JSON} --resume ID M"),
        ("codex", "codex -c a=b exec -m codex --json task", "codex -c a=b exec -m codex --json resume ID M"),
        (
            "codex",
            "npx -p @openai/codex codex e --json - -i a b",
            "npx -p @openai/codex codex e --json resume ID M",
        ),
        ("codex", "codex exec resume --last --json task", "codex exec --json resume ID M"),
        ("gemini", f"gemini -y --prompt=task {JSON} -r 2", f"gemini -y {JSON} --resume ID --prompt M"),
        ("gemini", "gemini -o stream-json -y task", "gemini -o stream-json -y --resume ID --prompt M"),
        (
            "pi",
            "env A=b /bin/pi --mode json -p @a.md task -e x",
            "env A=b /bin/pi --mode json -p -e x --session ID M",
        ),
    ],
)
def test_resuming_keeps_the_flags_and_replaces_the_prompt(host, typed, resumed):
    assert read_host_command(shlex.split(typed), host).resume("ID", "M") == shlex.split(resumed)


@pytest.mark.parametrize(
    ("host", "typed"),
    [
        ("claude-code", "./agent.sh"),
        ("claude-code", f"sh -c 'claude -p task {JSON}'"),
        ("claude-code", f"claude -p {JSON} --input-format=stream-json"),
        ("claude-code", f"uv run --with tools wrapper.py -p task {JSON}"),
        ("codex", "codex exec --json --ephemeral task"),
        ("codex", "codex exec review --json"),
        ("pi", "pi --mode json --no-session task"),
        ("protocol", "agent --json"),
    ],
)
def test_a_line_that_cannot_be_rewritten_safely_is_not(host, typed):
    assert read_host_command(shlex.split(typed), host) is None


@pytest.mark.parametrize(
    ("typed", "prints"),
    [
        (f"claude -p task {JSON}", True),
        ("bash -lc 'cd app && codex exec --json task 2>&1'", True),
        ("bash -c 'codex exec --json task | jq -r .item.text'", False),
        ("bash -c 'codex exec --json task > log'", False),
        ("claude -p task", False),
        ("./report.sh --mode json", False),
    ],
)
def test_hooks_stand_down_only_if_we_will_get_the_stream(typed, prints):
    assert prints_host_stream(shlex.split(typed)) == prints


def stream_named(conversation):
    record = Claude().start()[0] | {"session_id": conversation}
    stream = recognise([record])
    stream.feed(record)
    return stream


def test_a_message_stays_text():
    assert Plan(Claude.argv).resume(stream_named("a"), "--help")[-1] == " --help"
    plan = Plan(["agent"], resume_with=["agent", "{session}", "{message}"])
    assert plan.resume(stream_named("a"), "$(x) {session} \\1") == ["agent", "a", "$(x) {session} \\1"]


def test_an_id_that_could_be_a_flag_is_not_used():
    assert Plan(Claude.argv).resume(stream_named("--help"), "M") is None
    assert Plan(["agent"], resume_with=["agent", "{session}", "{message}"]).resume(None, "M") is None


@pytest.mark.parametrize(
    ("flags", "added", "conversation"),
    [([], ["--session-id", "new"], "new"), (["--resume=old"], [], "old"), (["-r", "old"], [], "old")],
)
def test_copilot_is_given_the_id_that_it_would_tell_too_late(flags, added, conversation):
    argv = ["copilot", "--output-format", "json", *flags, "-p", "go"]
    assert with_conversation(argv, "new") == (argv + added, conversation)
    assert with_conversation(["pi", "--mode", "json", "-p", "go"], "new") is None
