from hypothesis import given
from hypothesis import strategies as st

from unstuck_clients.routes.acp.lane import Lane


@given(st.lists(st.text("ab\n", max_size=9).map(str.encode)))
def test_no_byte_is_lost_or_moved_however_long_a_line_is(chunks):
    lines, read = [], []
    lane = Lane(lambda line: (lines.append(line), read.append(line)), lines, limit=4)
    written = b""
    for chunk in chunks:
        lane.feed(chunk)
        written += lane.take()
    lane.finish()
    sent = b"".join(chunks)
    assert written + lane.take() == sent
    assert read == [line for line in sent.splitlines(True) if len(line) <= 4 and line.endswith(b"\n")]


def test_our_own_line_waits_for_the_end_of_a_long_one():
    lines = []
    lane = Lane(lines.append, lines, limit=4)
    lane.feed(b"very long")
    lines.append(b"ours\n")
    assert lane.take() == b"very long"
    lane.feed(b" line\na\n")
    assert lane.take() == b" line\nours\na\n"
