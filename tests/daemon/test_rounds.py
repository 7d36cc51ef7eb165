import pytest

from tests.support import LOOP, Clock, types
from unstuck import Guard, InvalidInput


class Host:
    """Runs each round that it is given."""

    def __init__(self, line="/loop Check CI.", **settings):
        self.clock = Clock()
        self.guard = Guard(clock=self.clock, **settings)
        self.events = self.guard.command(line)[1]

    def begin(self):
        self.guard.prompt(self.events[-1].message, origin="user")

    def play(self, outcome=None, **end):
        self.begin()
        self.events = self.guard.end_run(outcome, **end)
        return types(self.events)

    def sleep(self):
        """Returns how long it was until the next round."""
        slept = self.guard.deadline - self.clock.now
        self.clock.now += slept - 0.5
        assert self.guard.tick() == []
        self.clock.now += 0.5
        self.events = self.guard.tick()
        assert types(self.events) == ["round"]
        return slept


def test_rounds_follow_each_other_while_there_is_news():
    host = Host()
    assert host.events[0].message == "[loop, round 1] Check CI."
    assert host.play("CI at 40%") == host.play("CI at 70%") == ["round"]
    assert (host.events[0].round, host.events[0].message) == (3, "[loop, round 3] Check CI.")
    assert host.guard.command("/loop")[0] == "Loop round 3: Check CI."
    assert host.guard.status().epoch == 0


@pytest.mark.parametrize(
    ("line", "pause_s", "text"),
    [
        ("/loop 30s Check CI.", 30, "Check CI."),
        ("/LOOP  5M\nCheck\nCI.", 300, "Check\nCI."),
        ("/loop 1h30m x", 5400, "x"),
        ("/loop 5 tests fail", 0, "5 tests fail"),
        ("/loop wait 5m", 0, "wait 5m"),
        ("/loop 3d printing", 0, "3d printing"),
        ("/loop stop the leak", 0, "stop the leak"),
        ("/loop " + "x" * 4000, 0, "x" * 4000),
    ],
)
def test_the_pause_is_only_a_first_word_with_its_unit(line, pause_s, text):
    rounds = Host(line).guard.status().rounds
    assert (rounds.pause_s, rounds.text) == (pause_s, text)


@pytest.mark.parametrize("line", ["/loop 5m", "/loop " + "x" * 4001, "/loop 999h x", "/lop x"])
def test_a_refused_line_leaves_the_loop_alone(line):
    host = Host()
    with pytest.raises(InvalidInput):
        host.guard.command(line)
    assert host.guard.status().rounds.text == "Check CI."


@pytest.mark.parametrize("word", ["stop", "clear", "off", "reset", "none", "Cancel"])
def test_words_that_stop_the_loop(word):
    host = Host()
    assert [event.cause for event in host.guard.command(f"/loop {word}")[1]] == ["request"]
    assert host.play("CI at 40%") == []


def test_the_pause_counts_from_the_end_of_a_round():
    host = Host("/loop 5m Check CI.")
    host.clock.now += 1000
    assert host.play("CI at 40%") == []
    assert host.sleep() == 300


def test_starting_again_replaces_the_loop_behind_the_round_under_way():
    host = Host()
    host.begin()
    assert host.guard.command("/loop Check the queue.")[1] == []
    assert [event.message for event in host.guard.end_run("Green.")] == ["[loop, round 1] Check the queue."]


def test_a_round_due_during_another_turn_waits_and_that_turn_is_not_compared():
    host = Host("/loop 1m Check CI.")
    host.play("CI at 40%")
    host.guard.prompt("How far is it?")
    host.clock.now += 100
    assert (host.guard.deadline, host.guard.tick()) == (None, [])
    host.events = host.guard.end_run("CI at 40%")
    assert types(host.events) == ["round"]
    assert host.play("CI at 40%") == ["rounds-stopped"]


def test_a_turn_that_overtakes_a_round_in_the_hosts_queue_is_not_that_round():
    host = Host()
    host.guard.prompt("How far is it?")
    assert host.guard.end_run(interrupted=True) == []
    assert host.play("CI at 40%") == ["round"]


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        ({"interrupted": True}, "interrupted"),
        ({"error": "Incorrect API key provided."}, "error"),
        ({"outcome": "CI at 40%."}, "same"),
    ],
)
def test_what_ends_a_loop(end, cause):
    host = Host()
    host.play("CI at 40%")
    assert host.play(**end) == ["rounds-stopped"]
    assert (host.events[0].cause, host.events[0].round, host.guard.status().rounds) == (cause, 2, None)


@pytest.mark.parametrize(("line", "wait_s"), [("/loop x", 30), ("/loop 5s x", 30), ("/loop 2m x", 120)])
def test_a_transient_error_waits_audibly_and_is_no_loop(line, wait_s):
    host = Host(line)
    for _ in range(5):
        assert host.play(error="Overloaded") == ["notice"]
        assert host.sleep() == wait_s


def test_a_round_that_is_retried_has_not_ended():
    host = Host(retry=True)
    assert host.play(error="Overloaded") == ["retry"]
    assert host.guard.deadline is None
    assert [event.round for event in host.guard.end_run("CI at 40%")] == [2]


def test_rounds_wait_behind_a_correction_and_end_with_a_stop():
    host = Host()
    host.begin()
    host.events = host.guard.delta("thinking", LOOP)
    assert host.guard.end_run(interrupted=True) + host.guard.tick() == []
    assert host.play("CI at 40%") == ["round"]
    host.begin()
    assert types(host.guard.delta("thinking", LOOP)) == ["detected", "stopped", "rounds-stopped"]
    with pytest.raises(InvalidInput, match="stopped"):
        host.guard.command("/loop Check CI.")


def fail_alike(guard):
    return [event for _ in range(4) for event in guard.tool_result("deploy", {}, "Denied.", True)]


def test_rounds_wait_behind_a_correction_that_the_run_ended_before():
    host = Host()
    host.begin()
    host.events = fail_alike(host.guard)
    assert host.guard.end_run("Not deployed.") == []
    assert host.play("Deployed.") == ["round"]
    assert host.events[0].round == 2


@pytest.mark.parametrize("loop", [fail_alike, lambda guard: guard.delta("thinking", LOOP)])
def test_a_correction_that_the_host_never_reports_does_not_hold_the_rounds_for_ever(loop):
    host = Host()
    assert types(loop(host.guard)) == ["detected", "corrected"]
    assert host.guard.end_run("Deployed.") == []
    assert host.sleep() == 10


def test_a_round_is_known_by_its_work_when_its_prompt_is_not_reported():
    host = Host()
    host.guard.delta("text", "Looking.")
    host.guard.prompt("Also check the queue.", origin="user")
    assert types(host.guard.end_run("CI at 40%")) == ["round"]


def test_a_late_tool_result_does_not_hold_the_next_round():
    host = Host("/loop 1m Check CI.")
    host.play("CI at 40%")
    host.guard.tool_result("ci", {}, "40%")
    assert host.sleep() == 60


@pytest.mark.parametrize("reports_prompts", [True, False])
def test_without_the_check_rounds_may_think_and_act_alike(reports_prompts):
    host = Host(rounds_compare=False)
    for _ in range(15):
        if reports_prompts:
            host.begin()
        host.guard.delta(
            "thinking", "I need to run the linter again, and then report what it has found so far."
        )
        host.guard.end_response()
        assert (
            host.guard.tool_result("bash", {"command": "make lint"}, "3 problems") + host.guard.end_turn()
            == []
        )
        host.events = host.guard.end_run("No change.")
        assert types(host.events) == ["round"]


def test_interrupting_the_correction_is_the_person():
    host = Host()
    host.begin()
    host.events = host.guard.delta("thinking", LOOP)
    host.guard.end_run(interrupted=True)
    assert host.play(interrupted=True) == ["rounds-stopped"]


def test_without_the_check_the_guard_lets_rounds_be_alike():
    host = Host(rounds_compare=False)
    for _ in range(15):
        host.begin()
        assert [host.guard.tool_result("ci", {"part": part}, "Nothing to do.") for part in "ab"] == [[], []]
        host.events = host.guard.end_run("Nothing to do.")
        assert types(host.events) == ["round"]
    host.begin()
    events = [event for _ in range(6) for event in host.guard.tool_result("ci", {"part": "c"}, "No.", True)]
    assert types(events) == ["detected", "corrected"]


def test_a_round_does_not_wipe_the_detectors_memory():
    host = Host()
    host.begin()
    assert [host.guard.tool_result("deploy", {}, "Denied.", True) for _ in range(3)] == [[]] * 3
    host.events = host.guard.end_run("Not yet.")
    host.begin()
    assert types(host.guard.tool_result("deploy", {}, "Denied.", True)) == ["detected", "corrected"]


def test_silent_rounds_do_not_go_on_for_ever():
    host = Host()
    played = []
    while len(played) < 20 and host.guard.status().rounds:
        played.append(host.play("", actions=[]))
    assert played[-1] == ["detected", "stopped", "rounds-stopped"]


def test_unattended_rounds_with_a_pause_slow_down_until_there_is_news():
    host = Host("/loop 10m Check CI.", unattended=True)
    outcomes = ["Still running."] * 5 + ["CI at 70%"]
    assert [(host.play(outcome), host.sleep()) for outcome in outcomes] == [
        ([], 600),
        (["notice"], 1200),
        (["notice"], 2400),
        (["notice"], 3600),
        (["notice"], 3600),
        ([], 600),
    ]


def test_unattended_rounds_without_a_pause_still_stop():
    host = Host(unattended=True)
    assert [host.play("Still running.") for _ in range(2)] == [["round"], ["rounds-stopped"]]


@pytest.mark.parametrize("limit", [{"rounds_max": 2}, {"rounds_max_s": 100}])
def test_limits(limit):
    host = Host("/loop 1m Check CI.", **limit)
    host.play("CI at 40%")
    host.sleep()
    assert host.play("CI at 70%") == ["rounds-stopped"]
    assert host.events[0].cause == "limit"
