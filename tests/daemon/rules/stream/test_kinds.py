"""Each kind of loop beside the healthy text that looks most like it, on every channel."""

import random

import pytest

from tests.daemon.rules.stream import healthy, loops
from tests.daemon.rules.stream.replay import CHANNELS, as_streamed, detect
from tests.daemon.rules.stream.texts import prose

EXACT = {"period", "passage"}

KINDS = [
    (loops.short_phrase, {"period"}, [healthy.fresh_prose, healthy.song]),
    (loops.long_period, {"passage"}, [healthy.restated_problem, healthy.draft_and_final]),
    (loops.cyrillic_period, {"period"}, [healthy.fresh_cyrillic, healthy.cyrillic_letters]),
    (loops.han_period, EXACT, [healthy.fresh_han]),
    (loops.thai_period, EXACT, [healthy.fresh_thai]),
    (loops.code_line, {"period"}, [healthy.handlers, healthy.json_of_few_values, healthy.feature_table]),
    (loops.numbered_line, {"counter"}, [healthy.numbered_steps, healthy.trial_division]),
    (loops.numbered_short_line, {"counter"}, [healthy.csv_rows, healthy.json_with_only_ids]),
    (loops.numbered_paragraph, {"counter"}, [healthy.numbered_tests, healthy.sql_rows]),
    (loops.numbered_lines_in_turn, {"counter"}, [healthy.uniform_json, healthy.log_lines]),
    (loops.numbered_flags, {"counter"}, [healthy.answer_key, healthy.sample_reviews]),
    (loops.growing_wait, {"counter"}, [healthy.times_table]),
    (loops.numbered_han_line, {"counter"}, [healthy.han_checklist]),
    (loops.shuffled_sentences, {"circling"}, [healthy.chain_of_sentences, healthy.chain_of_known_names]),
    (loops.shuffled_han_sentences, {"circling"}, [healthy.chain_of_names, healthy.chain_grown_at_the_front]),
    (loops.shuffled_short_lines, {"circling"}, [healthy.tower_moves, healthy.walk]),
    (loops.near_duplicates, {"circling"}, [healthy.checklist, healthy.every_pair]),
    (loops.reworded, {"circling"}, [healthy.varied_checklist]),
    (loops.reworded_in_german, {"circling"}, [healthy.truth_table]),
    (loops.one_symbol, {"flood"}, [healthy.maze, healthy.many_paths, healthy.svg_path]),
    (
        loops.one_letter,
        {"period"},
        [healthy.zero_grid, healthy.sparse_grid, healthy.bases, healthy.encoded_file],
    ),
    (loops.whitespace, {"flood"}, [healthy.boxes]),
]
SEEDS = range(2)


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize(
    ("loop", "kinds"), [row[:2] for row in KINDS], ids=[row[0].__name__ for row in KINDS]
)
def test_a_loop_is_cut_and_its_onset_is_near_its_start(loop, kinds, channel):
    for seed in SEEDS:
        rng = random.Random(seed)
        start = prose(rng, 20 * seed)
        detection = detect(as_streamed(start + loop(rng), channel), channel)
        assert detection, seed
        assert detection.kind in kinds
        assert detection.onset.channel == channel
        lateness = 4500 if detection.kind in ("circling", "counter") else 200
        assert -200 <= detection.onset.offset - len(start) <= lateness


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("twin", [twin for row in KINDS for twin in row[2]])
def test_its_healthy_twin_is_left_alone(twin, channel):
    for seed in SEEDS:
        text = twin(random.Random(seed))
        assert detect(as_streamed(text, channel, ensure_ascii=seed == 1), channel) is None, seed
