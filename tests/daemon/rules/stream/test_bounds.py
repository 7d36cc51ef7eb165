"""What speaks for a repeating text delays the cut, and no more than that."""

import json
import random

import pytest

from tests.daemon.rules.stream import healthy
from tests.daemon.rules.stream.replay import CHANNELS, as_streamed, detect, kind, stream
from tests.daemon.rules.stream.texts import names, prose, words


def rounds(rng, lengths, gap, count):
    """Each round has every passage once, with new words after each."""
    passages = [" ".join(words(rng, length)) for length in lengths]
    return ["".join(f"{each} {' '.join(words(rng, gap))}.\n" for each in passages) for _ in range(count)]


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize(("length", "gap"), [(96, 5), (100, 40), (130, 12), (150, 300), (400, 60)])
def test_three_long_passages_with_news_between_are_cut_at_their_ninth_appearance(length, gap, channel):
    for seed in range(3):
        rng = random.Random(seed)
        start, text = prose(rng, 150 * seed), rounds(rng, [length] * 3, gap, 9)
        assert stream([as_streamed(start + "".join(text[:8]), channel)], channel) is None, seed
        detection = stream([as_streamed(start + "".join(text), channel)], channel)
        assert detection, seed
        assert detection.kind == "passage"
        assert abs(detection.onset.offset - len(start)) < len(text[0])


def test_shorter_or_fewer_passages_are_a_template(rng):
    assert kind("".join(rounds(rng, [45] * 3, 30, 40))) is None
    assert kind("".join(rounds(rng, [110] * 2, 30, 30))) is None


def test_one_very_long_template_gets_twelve_times_the_room(rng):
    text = rounds(rng, [330], 30, 38)
    assert kind("".join(text[:35]), "text") is None
    assert kind("".join(text), "text") == "passage"


def test_templates_that_are_used_one_after_the_other_do_not_add_up(rng):
    assert kind("".join(part for _ in range(4) for part in rounds(rng, [120], 30, 12))) is None


def test_letters_that_the_user_asked_for(rng):
    text = "".join(rounds(rng, [110] * 3, 8, 20))
    assert kind(text, "text", prompt="Write 20 copies, one for each tenant.") is None
    assert kind(text, "text", sensitivity="cautious") == "passage"


@pytest.mark.parametrize(
    ("line", "prompt"),
    [
        (lambda rng, n: f"Fetching part {n} of 999999 now\n", "Go."),
        (lambda rng, n: f"Try {n}: the socket is still closed, so once more.\n", "Say it 90000 times."),
        (lambda rng, n: f"Question {n}: the answer is {rng.choice('ABCD')}.\n", "Go."),
        (lambda rng, n: f"Move disk {rng.randint(1, 2)} to peg {rng.choice('AB')} and look again.\n", "Go."),
    ],
    ids=["a total", "an amount", "answers", "moves"],
)
def test_no_guess_excuses_a_text_for_ever(rng, line, prompt):
    detection = stream(["".join(line(rng, n) for n in range(15_000))], "text", prompt=prompt)
    assert detection
    assert 256 * 1024 < detection.chars < 400_000


def test_separate_stretches_of_data_do_not_add_up(rng):
    text = "".join(healthy.sql_rows(rng) + prose(rng, 400) for _ in range(10))
    assert len(text) > 400_000
    assert stream([text], "text") is None


@pytest.mark.parametrize(
    "line",
    [
        "CREATE TABLE sale_p{0} PARTITION OF sale FOR VALUES WITH (MODULUS 256, REMAINDER {0});\n",
        "GRANT SELECT ON ALL TABLES IN SCHEMA sales TO GROUP {0} WITH GRANT OPTION;\n",
        "sudo adduser student{0} and put them in the usual group of the course\n",
    ],
)
def test_numbered_statements_get_the_room_of_rows(line):
    assert kind("".join(map(line.format, range(256))), "text") is None
    assert kind("".join(map(line.format, range(700))), "text") == "counter"


@pytest.mark.parametrize("channel", ["text", "tool_args"])
@pytest.mark.parametrize(
    ("lines", "tokens"),
    [
        ("    # Check the result\n", 6),
        ("        // Free the node and move on to the next one\n", 13),
        ("#include <sys/socket.h>\n", 10),
        ("\t\tmargin-left: 5px;\n", 9),
        ("    total = total + price(item)\n    print(total)\n", 16),
        ("def test_is_valid(self):\n    self.assertTrue(is_valid(self.address, strict=True))\n\n", 30),
    ],
)
def test_a_statement_copied_to_the_letter_is_cut_within_about_500_tokens(rng, lines, tokens, channel):
    for lead in range(4):
        start = f"{prose(rng, 2 * lead)}\n```\n"
        detection = detect(as_streamed(start + lines * 200, channel), channel)
        assert detection.kind == "period"
        assert detection.chars <= len(as_streamed(start + lines * (560 // tokens), channel))
        assert kind(as_streamed(start + lines * (160 // tokens), channel), channel) is None


def brackets(rng):
    return "".join(f'assert not is_balanced("{"".join(rng.choices("()[]{}", k=6))}")\n' for _ in range(70))


def placeholder_cards(rng):
    return f'<div class="card">\n  <h2>Title</h2>\n  <p>{prose(rng, 2)}</p>\n</div>\n' * 9


def equal_records(rng):
    return json.dumps([dict(zip(names(rng, 4), names(rng, 4), strict=True))] * 30, indent=2)


def equal_values(rng):
    return json.dumps(["not yet sent"] * 200, indent=2)


def tile_map(rng):
    return f"WALL, {'GRASS, ' * 14}WALL,\n" * 16


def four_equal_requests(rng):
    return "".join(f"{name} = client.post(url, json={name}).json()\n" for name in names(rng, 10)) * 4


@pytest.mark.parametrize(
    "twin", [brackets, placeholder_cards, equal_records, equal_values, tile_map, four_equal_requests]
)
def test_work_that_is_meant_to_be_alike_keeps_its_room(rng, twin):
    assert kind(twin(rng), "text") is None
