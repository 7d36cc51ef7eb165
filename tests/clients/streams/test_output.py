import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clients.streams.records import WRITERS, Codex, lines
from unstuck_clients.formats.streams import output
from unstuck_clients.formats.streams.output import OutputReader
from unstuck_protocol import StreamDelta, ToolResult


def read(*chunks):
    reader = OutputReader()
    return [report for chunk in chunks for report in reader.feed(chunk)] + list(reader.finish())


def text_of(reports):
    return "".join(report.text for report in reports if isinstance(report, StreamDelta))


def run_of(writer):
    host = writer()
    return lines(host.start() + host.call("ls", "é") + host.answer())


def test_text_is_read_before_its_line_ends():
    assert text_of(OutputReader().feed(b"no newline yet")) == "no newline yet"


def test_a_model_writing_json_on_one_line_is_read_before_it_ends():
    endless = b'{"answer": "' + b"again " * 4000
    assert text_of(OutputReader().feed(endless)) == endless.decode()


def test_code_is_text_and_colours_are_not():
    assert text_of(read(b"\x1b[1mif (a)\x1b[0m\n{ b(); }\n\xff")) == "if (a)\n{ b(); }\n�"


def test_events_in_an_unknown_format_are_not_judged_as_text():
    assert read(lines([{"kind": "token", "value": "a"}] * 50)) == []


@pytest.mark.parametrize("writer", WRITERS)
def test_a_stream_as_a_shell_may_hand_it_over(writer):
    clean = run_of(writer)
    assert read(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n\r\n").rstrip())[-5:] == read(clean)[-5:]
    assert read(b"npm warn exec\n" + clean + b"bye\n")[2:] == read(clean)


def test_a_huge_or_deep_line_is_skipped_and_the_rest_is_read(monkeypatch):
    monkeypatch.setattr(output, "MAX_LINE_BYTES", 200_000)
    host = Codex()
    deep = b'{"a":' + b"[" * 100_000 + b"\n"
    reports = read(lines(host.start() + host.call("cat", "x" * 200_000)), deep, lines(host.call("ls", "a")))
    assert [report.result for report in reports if isinstance(report, ToolResult)] == ["a"]


@given(st.sampled_from(WRITERS), st.lists(st.integers(0, 200), max_size=12))
def test_chunking_changes_nothing(writer, cuts):
    data = "\ufeff {no json\n\x1b[31mnaïve 😀\x1b[0m\n  \n".encode() + run_of(writer)
    edges = [0, *sorted(cuts), len(data)]
    pieces, whole = read(*map(data.__getitem__, map(slice, edges, edges[1:]))), read(data)
    assert text_of(pieces) == text_of(whole)
    assert [each for each in pieces if not isinstance(each, StreamDelta)] == [
        each for each in whole if not isinstance(each, StreamDelta)
    ]


def test_a_running_opencode_gives_whole_turns_and_the_providers_wait():
    def call(name):
        state = {"status": "completed", "input": {"command": name}, "output": "", "metadata": {"exit": 1}}
        return {
            "tool": "bash",
            "callID": name,
            "state": state | {"time": {"start": 2e12, "end": 2e12 + 1500}},
        }

    finish = {"reason": "tool-calls", "tokens": {"input": 5, "output": 2, "reasoning": 3}}
    parts = [("step_start", {}), ("tool_use", call("a")), ("tool_use", call("b")), ("step_finish", finish)]
    refusal = {"message": "Slow down", "statusCode": 429, "responseHeaders": {"retry-after": "90"}}
    records = [
        *({"type": kind, "part": part} for kind, part in parts),
        {"type": "error", "error": {"data": refusal}},
    ]
    reader = OutputReader(live_since=0)
    *_, first, second, turn_end, run_end = reader.feed(lines([it | {"sessionID": "s"} for it in records]))
    assert [(it.error, it.duration_s) for it in (first, second)] == [(True, 1.5)] * 2
    assert (turn_end.method, run_end.error, run_end.status) == ("turn/end", "Slow down\nretry-after: 90", 429)
    assert (reader.translator.conversation, sum(reader.translator.tokens)) == ("s", 10)
