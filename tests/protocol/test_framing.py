import pytest
from hypothesis import given
from hypothesis import strategies as st

from unstuck_protocol.envelope import RpcError
from unstuck_protocol.framing import Headers, Lines


def frames(framing, data, limit=100):
    """The frames of `data`, checked to be the same whole and byte by byte. An error shows as its code."""
    found = []
    for size in (len(data), 1):
        cutter = framing(limit)
        pieces = [cutter.feed(data[start : start + size]) for start in range(0, len(data), size)]
        got = [frame for piece in [*pieces, cutter.finish()] for frame in piece if frame != b""]
        found.append([frame.code if isinstance(frame, RpcError) else frame for frame in got])
    assert found[0] == found[1]
    return found[0]


def framed(body, length=None):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body) if length is None else length, body)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"1\n\n2\r\n3", [b"1", b"2\r", b"3"]),
        (b"x" * 100 + b"\n1\n", [b"x" * 100, b"1"]),
        (b"1\n" + b"x" * 101 + b"\n2\n", [b"1", -32000, b"2"]),
        (b"x" * 5000, [-32000]),
    ],
)
def test_lines(data, expected):
    assert frames(Lines, data) == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (framed(b"1") + framed("é".encode()), [b"1", "é".encode()]),
        (b"content-type: x\r\ncontent-length:2\r\nX: y\r\n\r\n{}", [b"{}"]),
        (b"Content-Length: 2\n\n{}\n" + framed(b"1"), [b"{}", b"1"]),
        (framed(b'{"a": 1}', 3) + framed(b"2"), [b'{"a', b"2"]),
        (framed(b"{}", 90) + framed(b"2"), [-32700, b"2"]),
        (framed(b"x" * 30_000) + framed(b"2"), [-32000, b"2"]),
        (framed(b"{}", 10**15) + framed(b"2"), [-32000, b"2"]),
        (b"Content-Length: -5\r\n\r\n" + framed(b"2"), [-32700, b"2"]),
        (framed(b"{", 9), [-32700]),
        (b'{"jsonrpc": "2.0"}\n', [-32700]),
    ],
)
def test_headers(data, expected):
    assert frames(Headers, data) == expected


@given(
    st.sampled_from([Lines, Headers]), st.lists(st.from_regex(rb"[ -~]{1,40}", fullmatch=True), min_size=1)
)
def test_what_is_wrapped_comes_back(framing, bodies):
    assert frames(framing, b"".join(map(framing().wrap, bodies))) == bodies
