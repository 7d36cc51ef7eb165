import gzip
import io
import json

import pytest

from tests.clients.transcripts.reading import actions, one_run, read, reports
from tests.clients.transcripts.samples import FORMATS, lines, openai_turn
from unstuck_clients.formats.transcripts import pieces
from unstuck_clients.formats.transcripts.reading import MAX_LINE_BYTES, MIB, Source, read_blocks, zstd
from unstuck_clients.formats.transcripts.run import Run, Unreadable
from unstuck_protocol import ToolResult


class Endless:
    def __init__(self, unit):
        self._unit, self._rest = unit, b""

    def read(self, size):
        self._rest += self._unit * (size // len(self._unit) + 1) if len(self._rest) < size else b""
        data, self._rest = self._rest[:size], self._rest[size:]
        return data


def test_a_16_mb_result_is_accepted():
    run = one_run(gzip.compress(json.dumps(openai_turn("c", result="x" * 16_000_000)).encode(), 1))
    assert len(reports(run, ToolResult)[0].result) == 16_000_000


def test_an_endless_line_is_refused_at_the_limit():
    source = Source(Endless(b"x" * 4096))
    with pytest.raises(Unreadable, match="a line is longer than 128 MiB"):
        next(read_blocks(source))
    assert source.taken <= MAX_LINE_BYTES + MIB


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_a_file_that_expands_without_end_is_refused_before_any_of_it_is_read(compress):
    source = Source(Endless(compress(b"[]\n" * MIB)))
    with pytest.raises(Unreadable, match="expands more than 256 times"):
        next(read_blocks(source))
    assert source.taken < MIB


def test_one_run_has_a_limit_but_a_file_of_runs_has_none(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_RUN_BYTES", MIB)
    assert [str(problem) for problem in read(b"word\n" * MIB)] == ["one run is larger than 1 MiB"]
    data = lines([{"messages": openai_turn("c", result="x" * 1000)}]).encode() * 2000
    sizes = [
        len(piece.data) for piece in pieces.split(read_blocks(Source(io.BytesIO(data))), may_be_text=False)
    ]
    assert sum(sizes) == len(data)
    assert max(sizes) < MIB


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_runs_before_the_end_of_a_cut_off_archive_are_read(compress):
    run = FORMATS["openai-run-a-line"](4).encode()
    *runs, problem = read(compress(run * 2) + compress(run)[:40])
    assert [actions(run) for run in runs] == [["correct"]] * 2
    assert "cut off" in str(problem)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no steps found: it is empty"),
        (b" \r\n\n", "no steps found: it is empty"),
        (b"[]", "no steps found"),
        (b'{"messages": []}', "no steps found"),
        (b'{"messages": [{"role": "system", "content": "Be brief."}]}', "no steps found"),
        (b'{"messages": [{"from": "gpt", "value": "Yes."}]}', "no steps found"),
        (b'{"name": "a package"}', "in no format that scan knows"),
        (b'{"level": "info"}\n{"level": "warn"}\n', "in no format that scan knows"),
        (b'{\n "messages": [\n  {"role": "user"},', "not valid JSON (Expecting value at line 3"),
        (b'{"messages": [{"role": "user", "content": "caf\xe9"}]}\n', "not UTF-8"),
        (b"caf\xe9", "not UTF-8"),
        ('{"messages": []}'.encode("utf-16"), "saved as UTF-16"),
        (b"\x89PNG\0\0", "neither text nor JSON"),
        (b"\x1f\x8b and no more of gzip", "damaged"),
        pytest.param(b"[" * 1_000_000, "nested too deeply", id="deep-array"),
        pytest.param(b'{"a":' * 200_000 + b"1" + b"}" * 200_000, "nested too deeply", id="deep-object"),
        pytest.param(b'{"messages": [' + b"9" * 9000 + b"]}", "number too long", id="long-number"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, cause):
    (problem,) = read(data)
    assert not isinstance(problem, Run)
    assert cause in str(problem)
