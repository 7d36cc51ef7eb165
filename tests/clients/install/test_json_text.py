import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unstuck_clients.install.json_text import JsonText
from unstuck_clients.install.target import target_of

ENTRIES = target_of("gemini").attachment
words = st.sampled_from(["", "é", "a // b", "/* c */", '"', "\\", "]},", "https://example.com"])
values = st.recursive(
    words | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=4
)
groups = st.lists(st.fixed_dictionaries({"hooks": st.just([{"command": "lint"}])}), min_size=1, max_size=2)
hooks = st.dictionaries(st.sampled_from(["AfterTool", "BeforeAgent", "SessionEnd"]), groups, min_size=1)
settings = st.fixed_dictionaries({}, optional={"before": values, "hooks": hooks, "after": values})


@given(settings, st.sampled_from([None, 0, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_uninstalling_gives_back_the_very_text(data, indent, newline):
    text = json.dumps(data, indent=indent, ensure_ascii=False).replace("\n", newline)
    installed = ENTRIES.added(text, project=False)
    assert ENTRIES.missing_events(ENTRIES.parse(installed)) == []
    assert ENTRIES.added(installed, project=False) == installed
    assert ENTRIES.removed(installed) == text


@given(settings, st.data())
def test_no_comment_is_lost_wherever_it_stands(data, draws):
    def commented(text, tag):
        lines = text.split("\n")
        for number in draws.draw(st.sets(st.integers(0, len(lines) - 1), max_size=5)):
            form = draws.draw(st.sampled_from([" // {}, ]", ' /* {} " */', "\n// {}"]))
            comments.append(f"<{tag}{number}>")
            lines[number] += form.format(comments[-1])
        return "\n".join(lines)

    comments = []
    installed = ENTRIES.added(commented(json.dumps(data, indent=2), "before"), project=False)
    removed = ENTRIES.removed(commented(installed, "after"))
    assert JsonText(removed, allow_comments=True).data == data
    assert [removed.count(comment) for comment in comments] == [1] * len(comments)


@pytest.mark.parametrize("unit", ["  ", "    ", "\t"])
def test_what_is_added_is_indented_like_the_rest(unit):
    installed = ENTRIES.added(json.dumps({"ui": {"theme": "dark"}}, indent=unit), project=False)
    assert installed == json.dumps(json.loads(installed), indent=unit)
