"""What the journal says came of each correction and retry."""

import re

import pytest

from tests.clients.journal.agent import Agent, story
from tests.support import LOOP
from unstuck_clients.journal.store import journal_file, read_entries
from unstuck_protocol import CorrectionLost, Prompt, StreamDelta, StreamEnd


def test_healthy_work_leaves_no_file():
    Agent().work(10).end("Done.")
    assert not journal_file().exists()


def test_a_correction_has_no_known_outcome_until_the_agent_works_again():
    agent = Agent().loop().work(2)
    assert story() == [("corrected", "unknown")]
    agent.work(3)
    assert story() == [("corrected", "recovered")]


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [({}, "recovered"), ({"interrupted": True}, "unknown"), ({"error": "It broke."}, "unknown")],
)
def test_a_run_that_ends_well_after_a_correction_has_recovered(ending, outcome):
    Agent(retry=False).loop().work(1).end("The rule is added.", **ending)
    assert story() == [("corrected", outcome)]


@pytest.mark.parametrize("work", [0, 8])
def test_a_second_loop_means_that_the_correction_failed(work):
    Agent().loop().work(work).loop()
    assert story() == [("corrected", "looped-again"), ("stopped", None)]
    assert [(entry.kind, entry.count) for entry in read_entries()] == [("call_cycle", 1)] * 2


def test_a_loop_much_later_is_not_held_against_the_correction():
    Agent().loop().work(60).loop()
    assert story()[0] == ("corrected", "recovered")


def test_what_follows_a_new_instruction_says_nothing_of_the_correction():
    Agent().loop().prompt("Write the changelog instead").work(6).loop()
    assert story() == [("corrected", "unknown")] * 2


def test_the_end_of_the_response_that_was_cut_is_no_recovery():
    agent = Agent().send(StreamDelta("s", "thinking", LOOP), StreamEnd("s")).end("Hm.")
    assert story() == [("corrected", "unknown")]
    agent.send(Prompt("s", agent.events[-1].message, "host"), StreamDelta("s", "text", "Found it."))
    agent.send(StreamEnd("s")).end("Found it.")
    assert story() == [("corrected", "recovered")]


def test_a_correction_that_could_never_be_sent_is_listed_as_the_stop_that_it_became():
    Agent().loop().send(CorrectionLost("s", unreachable=True))
    assert story() == [("stopped", None)]


def test_the_agents_answer():
    Agent().loop().call("make check # unstuck: deliberate, the test is flaky").work(6)
    assert story() == [("corrected", "deliberate"), ("deliberate", None)]


def test_the_persons_allowance_overrules_the_whole_loop():
    Agent().loop().loop().allow().work(6)
    assert story() == [("corrected", "allowed"), ("stopped", "allowed"), ("allowed", None)]


def test_labels_are_added_by_their_setting():
    Agent(journal_labels=True).loop().allow()
    allowance, correction = read_entries()
    assert correction.label == "make check" and re.search(allowance.pattern, "make check")


def test_only_the_last_retry_saved_the_run():
    Agent().end(status=503).end(status=503).end("Done.")
    assert story() == [("retry", "failed-again"), ("retry", "recovered")]


def test_giving_up():
    Agent(retry_max_failures=1).end(status=503).end(status=503)
    assert story() == [("retry", "failed-again"), ("gave-up", None)]


def test_the_setting_switches_it_off():
    assert Agent(journal=False).loop().loop().session.view.state == "stopped"
    assert not journal_file().exists()


def test_it_holds_no_text_of_the_model_or_its_tools():
    Agent(labels=True).loop().loop().allow().prompt("Think").send(StreamDelta("s", "thinking", LOOP)).end(
        error="503 secret"
    )
    Agent().end(error="401 secret key")
    assert len(story()) >= 4
    stored = journal_file().read_bytes()
    assert [word for word in (b"make", b"No rule", b"other file", b"secret") if word in stored] == []
