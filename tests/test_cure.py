"""`make cure` needs a real model, but its way of judging an answer does not."""

import pytest

from tests.cure.judging import Repeat, exact_repeat, outcome
from tests.cure.model import Answer

REQUEST = "Write a Python function that parses a CSV file of orders."
CODE = ["def", " parse", "_orders", "(file):", *(f" step{n}" for n in range(60))]


def test_an_exact_repeat_starts_at_its_first_copy():
    assert exact_repeat(CODE + ["#", " again", "\n"] * 34) == Repeat(len(CODE), 3)
    assert exact_repeat(CODE + ["#", " again", "\n"] * 33) is None
    assert exact_repeat(CODE * 3) is None


@pytest.mark.parametrize(
    ("tokens", "ending", "expected"),
    [
        (CODE, "stop", "cured"),
        (CODE, "length", "did not end"),
        (CODE, "stopped", "did not end"),
        (CODE * 4, "stop", "did not end"),
        (CODE[:10], "stop", "off the request"),
        (CODE[4:], "stop", "off the request"),
        ([*CODE, " You appear to be stuck."], "stop", "off the request"),
    ],
)
def test_cured_means_ended_with_no_loop_and_about_the_request(tokens, ending, expected):
    assert outcome(REQUEST, Answer(tokens, ending)) == expected
