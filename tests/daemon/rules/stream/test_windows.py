"""The literal rules put off their counting. It must come out as if they counted every word."""

import random

import pytest

from unstuck.evidence.text.block import Block
from unstuck.evidence.text.windows import Windows
from unstuck_protocol import Settings

from .texts import words


@pytest.mark.parametrize("size", [8, 24, 96])
@pytest.mark.parametrize("seed", range(4))
def test_every_passage_that_recurs_is_seen(size, seed):
    rng, said = random.Random(seed), []
    while len(said) < 3500:
        said += words(rng, rng.randint(1, 400))
        start = rng.randrange(len(said))
        said += said[start : start + size + rng.randint(-2, 3)]
    last, expected = {}, []
    for end in range(size, len(said) + 1):
        passage = tuple(said[end - size : end])
        if passage in last:
            expected.append((end, end - last[passage]))
        last[passage] = end

    text, windows, seen = " ".join(said), Windows(Settings(window_words=size)), []
    for at in range(0, len(text), 512):
        block = Block(text[at : at + 512], at, min(at + 512, len(text)))
        if recurring := windows.read(block, block.end == len(text)):
            seen += [(end, lag) for end, *_, lag in recurring.windows]
    assert seen == expected != []
