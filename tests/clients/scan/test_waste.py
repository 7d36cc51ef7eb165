"""Waste is what repeated."""

import json
import re

import pytest

from tests.clients.transcripts import samples
from tests.clients.transcripts.samples import FAILURE, SPIRAL, lines, openai_messages, openai_turn
from tests.support import fresh_prose

# One looping response and its result.
TURN_CHARS = len(samples.THOUGHT + json.dumps({"command": samples.COMMAND}) + FAILURE)


def looping(times):
    return openai_messages(times)[:-1]


def working(times):
    turns = (openai_turn(f"w{n}", f"cat {fresh_prose(2, n)}", fresh_prose(80, n + 999)) for n in range(times))
    return [message for turn in turns for message in turn]


@pytest.fixture
def waste(scan):
    def steps_and_chars(messages, *flags):
        report = scan(*flags, "-", input=json.dumps(messages)).stdout
        found = re.search(r"What repeated in them: (?:(\S+) steps? and )?(\S+) characters", report)
        return tuple(int((number or "0").replace(",", "")) for number in found.groups())

    return steps_and_chars


def test_the_report_for_a_person(scan):
    report = scan("-", input=samples.FORMATS["claude-code"](6)).stdout
    assert report.startswith("-, run s1 (14 steps)\n  correction  step 8: call_cycle\n")
    assert f"It began at step 2; 10 steps and {5 * TURN_CHARS} characters repeated." in report
    assert "1 looped.\nFlagged runs, by rule (one run can meet several):\n      1  call_cycle\n" in report
    assert "500 tokens read and 35 written" in report


def test_the_work_after_a_recovery_is_no_waste(waste):
    assert waste(looping(4) + working(80)) == waste(looping(4)) == (6, 3 * TURN_CHARS)


@pytest.mark.parametrize("flags", [(), ("--set", "watch_only=true"), ("--set", "policy=stop")])
def test_each_repeat_counts_once_whatever_the_settings_do_about_it(waste, flags):
    assert waste(looping(30), *flags) == (58, 29 * TURN_CHARS)


def test_what_follows_a_new_instruction_is_not_counted(waste):
    again = [{"role": "user", "content": "Now show me that error twice."}, *looping(2)[2:]]
    assert waste(openai_messages(4) + again) == (6, 3 * TURN_CHARS)


def test_a_loop_in_thinking_counts_only_as_far_as_it_went(waste):
    def chars(thinking):
        return waste([{"role": "assistant", "content": "Done.", "reasoning_content": thinking}])[1]

    surrounded = chars(fresh_prose(500) + SPIRAL + fresh_prose(20_000, seed=1))
    assert 0.95 * len(SPIRAL) < surrounded <= len(SPIRAL)
    assert chars(SPIRAL * 3) > 2.9 * len(SPIRAL)


@pytest.mark.parametrize("flags", [(), ("--set", "watch_only=true")])
def test_a_looping_response_that_is_also_a_repeated_step_counts_once(waste, flags):
    messages = json.loads(json.dumps(looping(8)).replace(samples.THOUGHT, SPIRAL))
    assert 7.5 * len(SPIRAL) < waste(messages, *flags)[1] < 8 * (len(SPIRAL) + TURN_CHARS)


def test_the_token_total_says_how_many_runs_it_covers(scan):
    bare = [{key: value for key, value in message.items() if key != "usage"} for message in looping(4)]
    report = scan("-", input=lines({"messages": it} for it in (looping(4), bare, bare))).stdout
    assert "in the 1 of 3 flagged runs with tokens on record" in report
    assert "tokens" not in scan("-", input=json.dumps(bare)).stdout


@pytest.mark.parametrize(
    ("setting", "summary"), [("watch_only=true", ": 1 looped."), ("enabled=false", ": none was judged")]
)
def test_settings_never_make_a_loop_read_as_no_loops(scan, setting, summary):
    assert summary in scan("--set", setting, "-", input=json.dumps(looping(9))).stdout
