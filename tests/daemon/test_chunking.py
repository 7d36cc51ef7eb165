from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import LOOP, fresh_prose
from unstuck import Guard

UNITS = [
    LOOP[:80],
    "= the ",
    "先看缓存模块,再核对读取的顺序。",
    "🙂🚀 ",
    "e\u0301te\u0301 passe\u0301 ",
    " \n\t",
    fresh_prose(130),
]
parts = st.one_of(
    st.builds(fresh_prose, st.integers(0, 300), st.integers(0, 9)),
    st.builds(lambda unit, size: unit * (size // len(unit)), st.sampled_from(UNITS), st.integers(0, 9000)),
    st.text(max_size=30),
)


def verdict(channel, pieces):
    guard = Guard()
    return [event for piece in pieces for event in guard.delta(channel, piece)] + guard.end_response()


def cut_like_javascript(text, sizes):
    """By UTF-16 code units, so also between the halves of an emoji."""
    units, start = text.encode("utf-16-le"), 0
    while start < len(units):
        for size in sizes:
            yield units[start : start + 2 * size].decode("utf-16-le", "surrogatepass")
            start += 2 * size


@settings(max_examples=120)
@given(
    st.sampled_from(["thinking", "text", "tool_args"]),
    st.lists(parts, min_size=1, max_size=4).map("".join),
    st.lists(st.integers(0, 1200), max_size=5).map(lambda sizes: [*sizes, 1]),
)
def test_chunking_never_changes_a_verdict(channel, text, sizes):
    assert verdict(channel, cut_like_javascript(text, sizes)) == verdict(channel, [text])


def test_an_emoji_flood_is_caught_at_the_same_place_when_every_emoji_is_halved():
    flood = "ok " + "🙂" * 9000
    assert verdict("thinking", cut_like_javascript(flood, [1])) == verdict("thinking", [flood]) != []
