"""What holds for every format."""

import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.clients.transcripts import samples
from tests.clients.transcripts.reading import actions, one_run, read, reports
from tests.clients.transcripts.samples import COMMAND, FAILURE, FORMATS, SPIRAL, lines
from unstuck.for_clients import Config
from unstuck_clients.formats.transcripts.reading import zstd
from unstuck_clients.formats.transcripts.run import Note, Run, Unreadable
from unstuck_clients.routes.scan.scanned_run import scan_run
from unstuck_protocol import Prompt, StreamDelta, ToolResult

every_format = pytest.mark.parametrize("name", FORMATS)
every_log = pytest.mark.parametrize(
    "name", [name for name, write in FORMATS.items() if write(1).endswith("}\n")]
)
SAVED = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n \n" + data.replace(b"}\n", b"}\n\n") + b"\n\n",
    "no last newline": bytes.rstrip,
    "gzip": gzip.compress,
    "gzip in two members": lambda data: gzip.compress(data[:50]) + gzip.compress(data[50:]),
    "zstd": zstd.compress,
}


@every_format
def test_calls_are_paired_with_their_results(name):
    run = one_run(FORMATS[name](2))
    results = reports(run, ToolResult)
    assert [result.args for result in results] == [{"command": COMMAND}] * 2
    assert all(FAILURE in result.result for result in results)
    assert all(prompt.origin is None for prompt in reports(run, Prompt))


@every_format
@pytest.mark.parametrize(("tries", "expected"), [(3, []), (4, ["correct"]), (12, ["correct", "stop"])])
def test_the_verdict_is_the_same_in_every_format(name, tries, expected):
    assert actions(one_run(FORMATS[name](tries))) == expected


@every_format
def test_how_the_file_was_saved_does_not_matter(name):
    data = FORMATS[name](2).encode()
    for way, save in SAVED.items():
        assert one_run(save(data)) == one_run(data), way


@every_log
def test_a_last_line_cut_off_inside_a_character_is_left_out(name):
    whole = FORMATS[name](2)
    found = read(whole.encode() + '{"text": "é'.encode()[:-1])
    assert [item for item in found if not isinstance(item, Note)] == [one_run(whole)]
    assert ["cut off" in item.text for item in found if isinstance(item, Note)] == [True]


@every_log
@pytest.mark.parametrize(
    "line", [b'{"type": oops}\n', b'{"type": "caf\xe9"}', b'{"type": "cut\n{"type": "cut']
)
def test_a_damaged_line_is_trouble_and_the_rest_is_read(name, line):
    whole = FORMATS[name](2)
    found = read(whole.encode() + line)
    assert [item for item in found if isinstance(item, Run)] == [one_run(whole)]
    assert any(isinstance(item, Unreadable) for item in found)


@pytest.mark.parametrize("name", ["claude-code", "pi", "codex", "gemini-log", "codex-stream", "pi-stream"])
def test_unknown_records_change_nothing(name):
    whole = FORMATS[name](2)
    unknown = lines([{"type": "invented-next-year", "payload": [1]}])
    assert one_run(unknown + whole.replace("\n", "\n" + unknown)) == one_run(whole)


@pytest.mark.parametrize(
    "name",
    [
        "openai",
        "claude-code",
        "pi",
        "codex",
        "gemini-log",
        "opencode-export",
        "claude-code-stream",
        "copilot",
    ],
)
def test_each_response_has_its_tokens_once(name):
    costs = [step.tokens for step in one_run(FORMATS[name](2)).steps if step.tokens]
    assert costs[:2] == [(100, 7), (100, 7)]
    assert len(costs) <= 3


def test_a_hosts_warnings_may_stand_among_its_stream():
    stream = FORMATS["codex-stream"](4)
    assert one_run("Reading from stdin...\n[warn] old version\n" + stream) == one_run(stream)


def test_a_stream_may_be_saved_as_one_array():
    records = samples.claude_code_stream(4)
    assert one_run(json.dumps(records, indent=1)) == one_run(lines(records))
    assert one_run(json.dumps(records)) == one_run(lines(records))


@pytest.mark.parametrize("opening", ["", "[1] ", "{curly} ", '[Plan]\n1\n2\n{"role": "user"}\n3\n'])
def test_plain_text_is_one_response(opening):
    run = one_run(opening + SPIRAL)
    assert reports(run, StreamDelta) == [StreamDelta("scan", "text", opening + SPIRAL)]
    assert (len(run.steps), actions(run)) == (1, ["correct"])


def test_json_that_was_read_as_plain_text_is_mentioned():
    assert one_run(f"```json\n{FORMATS['openai'](4)}\n```").notes == [
        "it was read as plain text, though it holds some JSON"
    ]


def test_half_an_emoji_is_not_lost():
    run = one_run(json.dumps([{"role": "assistant", "content": "\ud83d" + SPIRAL}]))
    assert actions(run) == ["correct"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from([name for name in FORMATS if name != "traffic-headers"]),
    st.lists(
        st.tuples(st.integers(0, 9999), st.sampled_from([None, 7, True, "", "\ud800", [], [[]], {}])),
        max_size=8,
    ),
)
def test_a_field_of_the_wrong_type_never_causes_a_fault(name, changes):
    text = FORMATS[name](4)
    records = [json.loads(line) for line in text.splitlines()] if text.endswith("\n") else [json.loads(text)]
    slots = samples.slots(records)
    for position, value in changes:
        holder, key = slots[position % len(slots)]
        holder[key] = value
    for run in read(lines(records)):
        if isinstance(run, Run):
            assert scan_run(run, Config(), with_timeline=True).steps > 0


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "traffic-headers"])
def test_the_agents_answer_in_a_calls_arguments_is_heard(name):
    before, after = FORMATS[name](5).count(COMMAND), FORMATS[name](12).split(COMMAND)
    answered = f"{COMMAND} # unstuck: deliberate, the target comes from another job"
    text = COMMAND.join(after[:before]) + answered + answered.join(after[before:])
    assert actions(one_run(text)) == ["correct"]


@pytest.mark.parametrize("name", ["pi", "codex", "claude-code-stream", "copilot"])
def test_a_result_whose_call_is_lost_is_mentioned(name):
    text = re.sub(r'"(c\d+)"', '"lost"', FORMATS[name](3), count=1)
    assert one_run(text).notes == ["results of no known call were left out: 1"]


def test_a_new_field_in_geminis_parts_changes_nothing():
    whole = FORMATS["gemini-log"](2)
    assert one_run(whole.replace('[{"text"', '[{"partMetadata": {}, "text"')) == one_run(whole)


def test_old_mac_line_ends_are_named():
    (problem,) = read(FORMATS["pi"](1).replace("\n", "\r"))
    assert "carriage return" in str(problem)
