"""The period and passage rules, by default and to the letter."""

import random
import unicodedata

import pytest

from tests.daemon.rules.stream import healthy
from tests.daemon.rules.stream.replay import CHANNELS, as_streamed, detect, kind
from tests.daemon.rules.stream.texts import HAN, names, prose, sentence, words

BOTH_WAYS = pytest.mark.parametrize("literal", [False, True])


def cycle(rng, period, count):
    return " ".join((names(rng, period) * count)[:count])


def scattered(rng, lengths, copies):
    """Passages of these lengths, each `copies` times, with a word of its own after every copy."""
    passages = [" ".join(words(rng, length)) for length in lengths]
    return " ".join(f"{passage} gap{n}" for n, passage in enumerate(passages * copies))


@pytest.mark.parametrize("period", [1, 2, 7, 95, 96])
def test_literal_period_needs_288_words(rng, period):
    start, end = prose(rng, 5), " " + prose(rng, 5)
    assert kind(start + cycle(rng, period, 287) + end, literal_rules=True) is None
    detection = detect(start + cycle(rng, period, 288) + end, literal_rules=True)
    assert detection.kind == "period"
    assert f"of {period} word" in detection.reason
    assert abs(detection.onset.offset - len(start)) < 20


def test_literal_period_is_at_most_96_words(rng):
    assert kind(cycle(rng, 97, 300), literal_rules=True) is None


@pytest.mark.parametrize(
    ("lengths", "copies", "expected"),
    [
        ([96, 96, 96], 3, "passage"),
        ([96, 96, 95], 3, None),
        ([96, 96, 96], 2, None),
        ([96, 96], 5, None),
        ([288], 3, "passage"),
        ([287], 3, None),
    ],
)
def test_literal_passages_need_three_of_96_words_three_times(rng, lengths, copies, expected):
    assert kind(scattered(rng, lengths, copies), literal_rules=True) == expected


def test_sixteen_separators_are_one_literal_word():
    settings = {"literal_rules": True, "detect_flood": False}
    assert kind("=" * (16 * 288 - 1), **settings) is None
    assert kind("=" * (16 * 288), **settings) == "period"
    assert kind("😀" * (8 * 288 - 1), **settings) is None
    assert kind("😀" * (8 * 288), **settings) == "period"


def test_an_ideograph_is_one_literal_word():
    assert kind((HAN[:10] * 30)[:287], literal_rules=True) is None
    assert kind((HAN[:10] * 30)[:288], literal_rules=True) == "period"


def test_literal_rules_still_catch_one_endless_word():
    assert kind("ha" * 5000, literal_rules=True) == "period"


@pytest.mark.parametrize("text", [healthy.chain_of_names, healthy.chain_of_sentences])
def test_progress_vetoes_the_literal_rules_by_default(rng, text):
    chain = text(rng) + text(rng) + text(rng)
    assert kind(chain, literal_rules=True) == "passage"
    assert kind(chain) is None


@pytest.mark.parametrize("period", [1, 3, 12, 60])
def test_period_threshold(rng, period):
    assert kind(cycle(rng, period, 260)) is None
    assert kind(cycle(rng, period, 320)) == "period"


def test_passage_threshold(rng):
    assert kind(cycle(rng, 200, 2 * 200 + 230)) is None
    assert kind(cycle(rng, 200, 2 * 200 + 350)) == "passage"


def test_a_period_of_thousands_of_words_is_caught_in_its_third_copy(rng):
    passage = prose(rng, 300)
    assert kind(passage * 2) is None
    assert detect(passage * 4).chars < 2.2 * len(passage)


@BOTH_WAYS
@pytest.mark.parametrize("channel", CHANNELS)
def test_any_five_sentences_375_times_are_cut_within_866_words(channel, literal):
    for seed in range(0, 25, 3):
        rng = random.Random(seed)
        text = as_streamed("".join(sentence(rng, 2 + seed + n) for n in range(5)) * 375, channel)
        assert len(text[: detect(text, channel, literal_rules=literal).chars].split()) <= 866


@BOTH_WAYS
@pytest.mark.parametrize("channel", CHANNELS)
def test_a_collapse_into_one_word_is_cut_within_500_words(channel, literal):
    text = as_streamed("= the " * 12_000, channel)
    assert text[: detect(text, channel, literal_rules=literal).chars].count("the") <= 500


@BOTH_WAYS
def test_case_punctuation_whitespace_and_composition_do_not_matter(rng, literal):
    line = ["le", "café", "était", "fermé", "ΟΔΟΣ", "straße", "한국어", "がんばる", "ёлка", "ılık"]

    def disguised(word):
        word = rng.choice([str.upper, str.lower, str.title])(word)
        return unicodedata.normalize(rng.choice(["NFC", "NFD"]), word) + rng.choice(
            [" ", ", ", "\n", " — ", "!\t"]
        )

    assert kind("".join(map(disguised, line * 45)), literal_rules=literal) == "period"


@BOTH_WAYS
@pytest.mark.parametrize(
    ("period", "count", "setting"),
    [
        (10, 1500, {"window_words": 960}),
        (10, 1500, {"matched_windows": 20}),
        (10, 380, {"detect_period": False}),
        (150, 1500, {"repeats": 12}),
        (150, 1500, {"detect_passage": False, "detect_circling": False}),
    ],
)
def test_settings_loosen_the_rules(rng, period, count, setting, literal):
    text = cycle(rng, period, count)
    assert kind(text, literal_rules=literal)
    assert kind(text, literal_rules=literal, **setting) is None


@BOTH_WAYS
def test_a_smaller_window_cuts_sooner(rng, literal):
    text = cycle(rng, 8, 110)
    assert kind(text, literal_rules=literal) is None
    assert kind(text, literal_rules=literal, window_words=24) == "period"
