"""Odd, huge and endless input."""

import gc
import json
import pickle
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.daemon.rules.calls.agent import NAMES, Step, first, sh, source
from unstuck.evidence.calls.request import call_key
from unstuck.rules.call_watch import CallWatch
from unstuck_protocol import Settings, ToolResult


def nested(depth, leaf):
    for _ in range(depth):
        leaf = {"next": [leaf]}
    return leaf


ODD_ARGUMENTS = {
    "deep": lambda leaf: nested(3000, leaf),
    "wide": lambda leaf: {**{f"k{n}": n for n in range(5000)}, "last": leaf},
    "long": lambda leaf: {"command": "run " + "a b " * 50_000 + leaf},
    "long and blank": lambda leaf: {"command": "\n" * 5000 + leaf},
    "lone surrogate": lambda leaf: {"text": "\ud83d" + leaf},
    "mixed keys": lambda leaf: {"in": {1: leaf, "a": 2}},
    "bare text": lambda leaf: leaf,
    "broken JSON": lambda leaf: '{"path": "' + leaf,
    "bytes": lambda leaf: {"data": leaf.encode()},
}


@pytest.mark.parametrize("shape", ODD_ARGUMENTS)
def test_odd_arguments_are_still_told_apart(shape):
    make = ODD_ARGUMENTS[shape]
    assert first([Step("tool", make("oak"), "\udc00")] * 4) == (4, "call_cycle")
    assert first([Step("tool", make(f"oak{n}"), "\udc00") for n in range(8)]) is None


def test_the_order_and_encoding_of_arguments_do_not_matter():
    forms = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, json.dumps({"a": 1, "b": 2}), '{ "b":2,"a":1 }']
    assert first([Step("tool", args, "42") for args in forms]) == (4, "call_cycle")
    assert call_key("tool", forms[0]) == call_key("tool", forms[1]) != call_key("other", forms[0])


def test_news_in_the_middle_of_a_huge_result_counts():
    half = "line of output\n" * 100_000
    assert first([sh("./dump", half + "oak" + half)] * 4) == (4, "call_cycle")
    assert first([sh("./dump", f"{half}{n}{half}") for n in range(8)]) is None


TOO_LARGE = {
    "claude-code": "<persisted-output>\nOutput too large (127.8KB). Full output saved to: "
    + "/home/ann/My Projects" * 20
    + "/tool-results/b{name}.txt\n\nPreview (first 2KB):\n{rows}\n...\n</persisted-output>",
    "copilot": "Output too large to read at once (127.8 KB). Saved to: C:\\Temp\\{name}.txt\n\n{rows}",
    "gemini": "Output too large. For full output see: /tmp/tool-outputs/{name}.txt\n{rows}",
    "opencode": "...output truncated...\n\nFull output saved to: /data/tool-output/tool_{name}\n\n{rows}",
    "pi": "{rows}\n[Showing lines 4001-6000 of 6000. Full output: /tmp/pi-bash-{name}.log]",
}


@pytest.mark.parametrize("note", TOO_LARGE.values(), ids=TOO_LARGE)
def test_the_file_that_holds_a_large_result_is_no_news(note):
    def dumps(rows):
        return [sh("./dump", note.format(name=f"{name}Zq", rows=rows(name))) for name in NAMES[:8]]

    assert first(dumps(lambda name: source(1, 80))) == (4, "call_cycle")
    assert first(dumps(lambda name: source(1, 80, name))) is None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_line_endings_do_not_hide_a_wait(newline):
    assert first([sh("./status", f"job 4{newline}running{newline}node 2{newline}")] * 8) is None


WORDS = st.sampled_from(
    ["cat", "grep", "find", "sed -i", "tail", "cd", "git", "sleep", "1", "echo", "a?page=2", *"|;&><\n'\"#\\"]
)
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.lists(WORDS, max_size=6).map(" ".join),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["command", "path", "pattern", "action", "code", "page"]), inner)
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(["bash", "read", "grep", "edit", "task", ""]), JSON, st.text(max_size=30), st.booleans()
)
def test_no_call_is_a_finding_before_its_third_time(name, args, result, error):
    assert first([Step(name, args, result, error)] * 2) is None


def busy(watch, calls):
    for n in range(calls):
        watch.said("thinking", " ".join(f"confidential{n}x{i}" for i in range(30)) + " ", n)
        read = ToolResult("s", "read", {"path": f"confidential{n}.py"}, source(n * 60, 60, "confidential"))
        watch.call(read, n, False)
        watch.call(
            ToolResult("s", "bash", {"command": f"confidential {n}"}, f"Error: confidential {n}"), n, False
        )
        watch.turn_end()


def test_memory_is_bounded():
    watch = CallWatch(Settings())
    tracemalloc.start()
    busy(watch, 500)
    gc.collect()
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 300_000


def test_no_text_is_kept():
    watch = CallWatch(Settings())
    busy(watch, 5)
    assert b"confidential" not in pickle.dumps(watch)


def test_an_excused_call_is_no_evidence_and_clears_none():
    watch = CallWatch(Settings())
    excuses = [False, False, False, True, True, False]
    failed = ToolResult("s", "bash", "make", "Error 2", True)
    found = [watch.call(failed, n, excused) for n, excused in enumerate(excuses)]
    assert [it is not None for it in found] == [False] * 5 + [True]
