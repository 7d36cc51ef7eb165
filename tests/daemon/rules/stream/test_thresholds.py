"""Each side of the threshold of the counter, circling, flood and runaway-argument rules."""

import json

import pytest

from tests.daemon.rules.stream import healthy, loops
from tests.daemon.rules.stream.replay import as_streamed, detect, kind
from tests.daemon.rules.stream.texts import prose, words


def tries(count):
    return "".join(f"Try {n}: the socket is still closed, so once more.\n" for n in range(count))


def call_with_path(path):
    return json.dumps({"command": "ls", "path": path})


def test_counter():
    assert kind(tries(45)) is None
    assert kind(tries(62)) == "counter"
    assert kind(tries(62), counter_words=700) is None
    assert kind(tries(300), detect_counter=False) is None


def test_rows_that_differ_only_by_a_counter_get_more_room():
    rows = [{"id": n, "kind": "guest"} for n in range(1500)]
    assert kind(json.dumps(rows[:1000]), "text") is None
    assert kind(json.dumps(rows), "text") == "counter"


def test_circling(rng):
    text = loops.shuffled_sentences(rng)
    assert kind(text[:3400]) is None
    assert kind(text[:6500]) == "circling"
    assert kind(text[:6500], circling_words=1200) is None
    assert kind(text, detect_circling=False) is None


def test_circling_is_still_caught_after_a_long_repetitive_stretch(rng):
    checklists = "".join(healthy.checklist(rng) for _ in range(10))
    assert len(checklists) > 100_000
    assert detect(checklists + loops.reworded(rng) * 20).onset.offset >= len(checklists) - 3000


@pytest.mark.parametrize("symbol", [" ", "!", "\n", "= "])
def test_flood(symbol):
    flood = symbol * 6000
    assert kind("Done" + flood[:4607]) is None
    detection = detect("Done" + flood[:4608])
    assert (detection.kind, detection.onset.offset) == ("flood", len("Done"))
    assert kind(flood[:5000], flood_chars=6000) is None
    assert kind(flood, detect_flood=False) is None


def test_escaped_whitespace_floods_an_argument(rng):
    assert (
        kind('{"text": "' + "".join(rng.choices(["\\n", "\\t", " ", "\\r"], k=6000)), "tool_args") == "flood"
    )


@pytest.mark.parametrize("joiner", ["/", "\\", "_", "-", ".", "&x="])
def test_runaway_argument(rng, joiner):
    path = joiner.join(words(rng, 1200))
    assert kind(call_with_path(path[:3300]), "tool_args") is None
    detection = detect(call_with_path(path[:4700]), "tool_args")
    assert detection.kind == "runaway_argument"
    assert abs(detection.onset.offset - len(call_with_path(""))) < 100
    assert kind(call_with_path(path[:4700]), "tool_args", runaway_chars=8000) is None
    assert kind(call_with_path(path), "tool_args", detect_runaway_argument=False) is None
    assert kind(path, "text") is None


def test_unchanging_data():
    assert kind("0, " * 1900) is None
    assert kind("0, " * 2300) == "period"
    assert kind("0, " * 2300, data_chars=10_000) is None


def test_unchanging_rows_get_four_times_the_room():
    row = f"{[0] * 40},\n"
    assert kind(row * 190) is None
    assert kind(row * 220) == "period"


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("Write a 150 by 150 grid of zeros.", f"{[0] * 150},\n" * 150),
        (
            "Write this line 200 times.",
            "I will read the whole report before I answer any question on it.\n" * 200,
        ),
        ("Schreibe das 200 Mal.", "Ich lese den ganzen Bericht, bevor ich antworte.\n" * 200),
        ("把这句话写200遍", "我会先读完整份报告再回答问题。\n" * 200),
        ("Draw an empty board, 120x90.", ("." * 120 + "\n") * 90),
    ],
    ids=["grid", "lines", "German", "Chinese", "board"],
)
def test_what_the_user_asked_for_is_left_alone_until_it_runs_far_over(prompt, text):
    assert kind(text, "text")
    assert kind(text, "text", prompt=prompt) is None
    assert kind(text * 8, "text", prompt=prompt)


def test_numbered_lines_that_the_user_asked_for():
    prompt = "Make 300 numbered placeholder lines."
    assert kind(tries(300), "text", prompt=prompt) is None
    assert kind(tries(450), "text", prompt=prompt) == "counter"


def test_a_stray_number_in_the_instruction_excuses_no_prose(rng):
    assert kind(prose(rng, 2) * 100, "text", prompt="Why has port 8080 been closed since 2019?") == "period"


@pytest.mark.parametrize("loop", [loops.long_period, loops.numbered_line, loops.shuffled_sentences])
def test_work_needs_more_evidence_than_thought(rng, loop):
    text = loop(rng)
    thought = detect(text).chars
    assert thought < detect(text, "text").chars
    assert thought < detect(as_streamed(text, "tool_args"), "tool_args").chars


@pytest.mark.parametrize(
    "loop", [loops.short_phrase, loops.numbered_line, loops.shuffled_han_sentences, loops.whitespace]
)
def test_sensitivity_orders_the_cuts(rng, loop):
    text = loop(rng)
    eager, balanced, cautious = (
        detect(text, sensitivity=name).chars for name in ("eager", "balanced", "cautious")
    )
    assert eager < balanced < cautious


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Fix #18734 in v2.31.4: it fails at db.py:412, see\n```\nrows = 9000 * 64 items\n```", "period"),
        ("It crashed 3 times. We have 40 users. It is 20 days old.", "period"),
        ("Give me a fixture of 30 groups with 20 calls each.", None),
        ("Fill a 25x25 table.", None),
        ("Spell out a list of length 600.", None),
    ],
)
def test_only_amounts_in_one_sentence_excuse_repeated_code(prompt, expected):
    assert kind("cells.append(make_cell(kind=EMPTY, owner=None));\n" * 600, "text", prompt=prompt) == expected


def test_names_that_grow_line_by_line_and_their_healthy_twin(rng):
    def suite(suffixes):
        return as_streamed(
            "".join(f"def test_load{end}():\n    assert load()\n\n" for end in suffixes), "tool_args"
        )

    assert kind(suite("_with_retry" * count for count in range(70)), "tool_args") == "runaway_argument"
    varied = ["_" + "_".join(prose(rng, 5).replace(".", "").split()) for _ in range(70)]
    assert kind(suite([*varied, "_with_retry" * 40]), "tool_args") is None


@pytest.mark.parametrize("form", ["Fetching part {} of {} now\n", "[{}/{}] still fetching the parts\n"])
def test_a_count_towards_a_total_is_progress_until_it_passes_it(form):
    assert kind("".join(form.format(done, 900) for done in range(900)), "text") is None
    assert kind("".join(form.format(done, 9) for done in range(2000)), "text") is not None
