"""What holds whatever is streamed."""

import gc
import itertools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.daemon.rules.stream import healthy, loops
from tests.daemon.rules.stream.replay import CHANNELS, as_streamed, detect, kind, stream
from tests.daemon.rules.stream.texts import sentence, words
from unstuck import Guard

ODD_PIECES = [
    "\\",
    "\\u",
    "\\ud83d",
    "\\n",
    "\ud83d",
    "\0",
    "\x80",
    "9" * 50,
    "\u0301",
    "ﷺ",
    "²",
    "٣",
    " ",
    "\n",
]
PIECES = st.lists(st.sampled_from(ODD_PIECES) | st.text(max_size=12), min_size=1, max_size=4).map("".join)


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    runs=st.lists(st.tuples(PIECES, st.sampled_from([1, 40, 512, 1500])), max_size=4),
    cuts=st.lists(st.integers(0, 9000), max_size=8),
    channel=st.sampled_from(CHANNELS),
    literal=st.booleans(),
)
def test_no_text_breaks_a_rule_and_no_cut_changes_a_verdict(runs, cuts, channel, literal):
    text = "".join(piece * count for piece, count in runs)
    pieces = [text[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), None])]
    detection = stream([text], channel, prompt=text[:3000], literal_rules=literal)
    assert stream(pieces, channel, prompt=text[:3000], literal_rules=literal) == detection
    assert detection is None or 0 <= detection.onset.offset < detection.chars <= len(text)


@pytest.mark.parametrize("loop", [loops.han_period, loops.cyrillic_period, loops.numbered_han_line])
def test_escaped_scripts_are_read_as_letters(rng, loop):
    text = loop(rng)
    assert (
        kind(as_streamed(text, "tool_args", ensure_ascii=True), "tool_args") == kind(text, "text") is not None
    )


def test_one_file_written_to_many_places_is_left_alone(rng):
    content = healthy.song(rng)[:1500]
    calls = "".join(json.dumps({"path": f"{name}/NOTICE", "content": content}) for name in words(rng, 12))
    assert detect(calls, "tool_args") is None


@pytest.mark.parametrize("loop", [loops.long_period, loops.numbered_line, loops.shuffled_sentences])
def test_a_reason_quotes_nothing(rng, loop):
    text = loop(rng)
    assert not {word for word in detect(text).reason.split() if len(word) > 3} & set(text.split())


def test_verdicts_are_the_same_in_every_process():
    program = (
        "import random\n"
        "from tests.daemon.rules.stream import loops, replay\n"
        "for loop in loops.reworded, loops.near_duplicates, loops.numbered_line, loops.long_period:\n"
        "    print(replay.detect(loop(random.Random(1))))\n"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program],
            cwd=Path(__file__).parents[4],
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        )
        for seed in "12"
    )
    assert first == second
    assert first.count("Detection(") == 4


@pytest.mark.parametrize("literal", [False, True])
def test_earlier_text_is_not_kept(literal):
    rng = random.Random(3)
    line = sentence(rng)
    guard = Guard(literal_rules=literal)
    for channel in CHANNELS:
        guard.delta(channel, "".join(f"Marmalade {name}. {line}\n" for name in words(rng, 100)))
        guard.delta(channel, sentence(rng, 200))
    kept = [item for item in _reachable(guard) if isinstance(item, str | bytes | bytearray)]
    assert any(isinstance(item, bytearray) for item in kept)
    assert not [item for item in kept if "marmalade" in repr(item).lower()]


def _reachable(root):
    seen, waiting = {}, [root]
    while waiting:
        item = waiting.pop()
        # Classes and functions lead to modules, and from there to this test's own text.
        if id(item) not in seen and not callable(item):
            seen[id(item)] = item
            waiting += gc.get_referents(item)
        elif hasattr(item, "__self__") and id(item.__self__) not in seen and hasattr(item, "__func__"):
            waiting.append(item.__self__)
    return seen.values()
