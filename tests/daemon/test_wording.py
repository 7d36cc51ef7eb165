import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unstuck.evidence.gist import Wording, clearly_same


def same(a, b):
    return clearly_same(Wording.of(a), Wording.of(b))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("CI is running.", "  ci is STILL running!\r\n"),
        ("It hasn't finished.", "It has not finished yet."),
        ("No new mail. The queue is empty.", "The queue is empty. No new mail."),
        ("Checked at 09:15: no change", "Checked at 10:45:07 UTC: no change"),
        ("2026-03-01T09:15:00Z idle", "2026-03-02T11:00:30.5+01:00 idle"),
        ("Idle as of Mar 3, 2026, 9pm", "Idle as of Wed, 4 March 2026, 11 am"),
        ("Running (4m 10s elapsed)", "Running (1h 2m elapsed)"),
        ("Round 3: nothing to do", "Round 14: nothing to do"),
        ("Check #2 of 10: pending", "Check #3 of 10: pending"),
        ("café fermé", "cafe\u0301 ferme\u0301"),
        ("构建仍在运行。", "构建仍在运行"),
        ("OK", "ok."),
    ],
)
def test_the_same(a, b):
    assert same(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("CI at 40%", "CI at 70%"),
        ("Checks not passed", "Checks passed"),
        ("It didn't pass", "It did pass"),
        ("9 failures", "4 failures"),
        ("Step 3 of 9", "Step 4 of 9"),
        ("lint passed, tests failed", "lint failed, tests passed"),
        ("Moved from staging to live", "Moved from live to staging"),
        ("Build ❌", "Build ✅"),
        ("ETA 10 minutes", "ETA 2 minutes"),
        ("10 minutes left", "2 minutes left"),
        ("Latency is 310ms", "Latency is 120ms"),
        ("Indexed 5000 tokens", "Indexed 9000 tokens"),
        ("Loss 0.41", "Loss 0.14"),
        ("Balance -5", "Balance 5"),
        ("Will retry 3 jobs", "Will retry 1 jobs"),
        ("Fails at main.py:10:22", "Fails at main.py:31:40"),
        ("Deployed 3fa91c2", "Deployed 77be0d1"),
        ("Is it running?", "It will be running"),
        ("काम पूरा", "कम पूरा"),
        ("", ""),
    ],
)
def test_not_clearly_the_same(a, b):
    assert not same(a, b)


def test_news_in_the_middle_of_a_huge_text_counts():
    padding = "line of the log\n" * 10_000
    assert same(f"{padding}red{padding}", f"{padding}red{padding}")
    assert not same(f"{padding}red{padding}", f"{padding}green{padding}")


def test_holds_a_bounded_number_of_hashes():
    wording = Wording.of(" ".join(f"{chr(0x4E00 + n)} {n}" for n in range(20_000)))
    assert len(wording.topic) == len(wording.numbers) == 64


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_any_text_is_the_same_as_itself(text):
    assert same(f"status {text}", f"status {text}")
