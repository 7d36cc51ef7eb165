from hypothesis import given
from hypothesis import strategies as st

from unstuck_clients.routes.acp.line_splitter import LineSplitter


@given(st.lists(st.text("ab\n", max_size=9).map(str.encode)))
def test_no_byte_is_lost_or_moved_however_long_a_line_is(chunks):
    lines, read = [], []
    splitter = LineSplitter(lambda line: (lines.append(line), read.append(line)), lines, limit=4)
    written = b""
    for chunk in chunks:
        splitter.feed(chunk)
        written += splitter.take()
    splitter.finish()
    sent = b"".join(chunks)
    assert written + splitter.take() == sent
    assert read == [line for line in sent.splitlines(True) if len(line) <= 4 and line.endswith(b"\n")]


def test_our_own_line_waits_for_the_end_of_a_long_one():
    lines = []
    splitter = LineSplitter(lines.append, lines, limit=4)
    splitter.feed(b"very long")
    lines.append(b"ours\n")
    assert splitter.take() == b"very long"
    splitter.feed(b" line\na\n")
    assert splitter.take() == b" line\nours\na\n"
