import pytest
from hypothesis import given
from hypothesis import strategies as st

from unstuck_clients.routes.proxy.think_tags import ThinkTags


@pytest.mark.parametrize(
    ("reply", "thinking", "text"),
    [
        ("\n<think>a < b</think>c</think>", "a < b", "c</think>"),
        ("<think>never closed </thi", "never closed </thi", ""),
        ("Use the <think> tag", "", "Use the <think> tag"),
        ("<thi", "", "<thi"),
    ],
)
@given(size=st.integers(1, 12))
def test_the_split_does_not_depend_on_the_chunks(reply, thinking, text, size):
    tags, found = ThinkTags(), {"thinking": "", "text": ""}
    for start in range(0, len(reply), size):
        for channel, piece in tags.split(
            [("text", reply[start : start + size])], last=start + size >= len(reply)
        ):
            found[channel] += piece
    assert found == {"thinking": thinking, "text": text}
