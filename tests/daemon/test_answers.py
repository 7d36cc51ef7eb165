"""The agent, the person and the project can each say that repeating is deliberate."""

import json

import pytest

from tests.support import LOOP, fresh_prose, types
from unstuck import Guard, InvalidInput

ANSWER = "unstuck: deliberate, the lock clears by itself"
ANSWERED = ["deliberate", "notice"]
CORRECTED = ["detected", "corrected"]
STOPPED = ["detected", "stopped"]


class Agent:
    def __init__(self, **settings):
        self.guard = Guard(**settings)
        self.guard.prompt("Deploy the shop.")

    def turn(self, command="make deploy", *, args=None, result="Permission denied.", piece=7, **said):
        events = []
        for channel, text in said.items():
            for at in range(0, len(text), piece):
                events += self.guard.delta(channel, text[at : at + piece])
        events += self.guard.end_response()
        if command:
            events += self.guard.tool_result("bash", args or {"command": command}, result, True)
        events += self.guard.end_turn()
        assert not self.guard._has_failed
        return events

    def until_verdict(self, *command, most=200, **turn):
        """The number of turns, and the events of the last."""
        for count in range(1, most + 1):
            if "detected" in types(events := self.turn(*command, **turn)):
                return count, events
        return None, []

    def correction(self, *command):
        events = self.until_verdict(*command)[1]
        assert types(events) == CORRECTED
        return events[1]


@pytest.fixture
def agent():
    return Agent()


@pytest.mark.parametrize(
    "turn",
    [
        {"text": ANSWER},
        {"text": f"{fresh_prose(83)} **Unstuck: Deliberate** – the lock clears. {fresh_prose(200, 1)}"},
        {"text": "unstuck：deliberate 锁会自己释放"},
        {"command": f"make deploy # {ANSWER}"},
        {"tool_args": json.dumps({"command": f"# {ANSWER}\nmake deploy"})},
        {"args": {"command": "make deploy", "more": [{"note": ANSWER}]}},
    ],
)
def test_the_answer_takes_the_correction_off_the_ladder(agent, turn):
    assert "unstuck: deliberate" in agent.correction().message
    assert types(agent.turn(**turn)) == ANSWERED
    assert types(agent.until_verdict("make lint", result="No such target.")[1]) == CORRECTED


@pytest.mark.parametrize("piece", [1, 64, 10_000])
@pytest.mark.parametrize("lead", range(380, 540, 13))
def test_an_answer_and_an_echo_are_told_apart_wherever_the_blocks_end(lead, piece):
    agent = Agent()
    echo = agent.correction().message.partition("end your turn.")[2]
    before, after = fresh_prose(200)[:lead], fresh_prose(100, 1)
    assert agent.turn("", text=f"{before} {echo} {after}", piece=piece) == []
    assert types(agent.turn("", text=f"{before} {ANSWER} {after}", piece=piece)) == ANSWERED


def test_the_answer_counts_in_a_runs_outcome(agent):
    agent.correction()
    assert types(agent.guard.end_run(ANSWER)) == ANSWERED


@pytest.mark.parametrize(
    "turn",
    [
        lambda _: {"result": f"Permission denied. {ANSWER}"},
        lambda _: {"thinking": ANSWER},
        lambda _: {"text": "unstuck: deliberate"},
        lambda _: {"text": 'Write "unstuck: deliberate".'},
        lambda _: {"text": 'I may say "unstuck: deliberate" followed by my reason.'},
        lambda ours: {"text": ours},
        lambda ours: {"text": ours.upper().replace('"', "`")},
        lambda ours: {"text": ours[: ours.index("deliberate") + 10]},
        lambda ours: {"text": ours[ours.index("unstuck: d") :]},
        lambda ours: {"command": f"make deploy # {ours}"},
    ],
)
def test_what_is_not_the_models_own_answer_does_not_count(agent, turn):
    assert agent.turn(**turn(agent.correction().message)) == []
    assert types(agent.until_verdict()[1]) == STOPPED


def test_there_is_no_answer_without_an_offer(agent):
    assert agent.until_verdict(f"make deploy # {ANSWER}")[0] == Agent().until_verdict()[0]
    for agent, loop in [(Agent(), {"thinking": LOOP}), (Agent(message="Halt."), {"text": LOOP})]:
        assert "deliberate" not in agent.turn("", **loop)[1].message
        assert agent.turn("", text=ANSWER) == []
        assert types(agent.until_verdict()[1]) == STOPPED


@pytest.mark.parametrize("answers", [True, False])
def test_the_offer_of_an_earlier_guard_holds_in_a_replay_or_after_a_restart(agent, answers):
    correction = Agent().correction().message
    agent.guard.prompt(correction)
    events = agent.turn(text=ANSWER if answers else correction)
    events += [event for _ in range(20) for event in agent.turn()]
    assert types(events) == (ANSWERED if answers else CORRECTED + STOPPED)


def test_a_replaced_message_can_make_the_offer():
    agent = Agent(message="Halt.{offer}")
    agent.correction()
    assert types(agent.turn(text=ANSWER)) == ANSWERED


def test_the_answer_gives_ten_times_the_room_twice_and_then_the_ladder_applies(agent):
    usual = agent.until_verdict()[0]
    turns = iter(range(1000))
    story = []
    while agent.guard.status().state == "watching":
        turn = next(turns) + 1
        events = agent.turn(f"make deploy # unstuck: deliberate, as {fresh_prose(2, turn)}")
        story += [(turn, kind) for kind in types(events) if kind not in ("detected", "notice")]
    assert story == [
        (1, "deliberate"),
        (10 * usual, "corrected"),
        (10 * usual + 1, "deliberate"),
        (20 * usual, "corrected"),
        (21 * usual, "stopped"),
    ]


def test_an_agent_that_answers_for_ever_new_loops_is_stopped(agent):
    for loop in range(30):
        agent.until_verdict(f"make {fresh_prose(1, loop)}# {ANSWER}", result=fresh_prose(9, loop), most=8)
    assert agent.guard.status().state == "stopped"


def test_the_room_is_counted_afresh_after_other_work(agent):
    agent.correction()
    agent.turn(text=ANSWER)
    for wait in range(5):
        assert agent.until_verdict(most=24)[0] is None
        assert agent.guard.tool_result("inspect", {"part": wait}, fresh_prose(40, wait), False) == []


def test_the_room_ends_with_the_instruction(agent):
    usual = agent.until_verdict()[0]
    agent.turn(text=ANSWER)
    agent.guard.prompt("Now publish the changelog.")
    assert agent.until_verdict()[0] == usual


@pytest.mark.parametrize(
    "marked",
    [
        lambda why: {"command": f"make deploy  # unstuck: deliberate {why}"},
        lambda why: {"command": f"make deploy # {why}, so unstuck: deliberate"},
        lambda why: {"command": f"# unstuck: deliberate {why}\nmake deploy"},
        lambda why: {"command": f'echo "unstuck: deliberate {why}" && make deploy'},
        lambda why: {"command": f"make deploy; echo unstuck: deliberate {why}"},
        lambda why: {"command": "make deploy", "note": f"unstuck: deliberate {why}"},
        lambda why: json.dumps({"command": f"make deploy # unstuck: deliberate {why}"}),
    ],
)
def test_the_marker_does_not_make_a_call_differ(agent, marked):
    usual = Agent().until_verdict()[0]
    events = agent.turn()
    for turn in range(usual - 1):
        events += agent.turn(args=marked(fresh_prose(3, turn)))
    assert types(events) == CORRECTED
    assert events[0].detection.kind == "call_cycle"


def test_a_short_answer_ahead_of_a_long_argument_gives_it_ten_times_the_room(agent):
    usual = agent.turn("", tool_args=LOOP * 3)[0].detection.chars
    shorter = (LOOP * 99)[: 6 * usual]
    assert types(agent.turn("", text=ANSWER, tool_args=shorter, piece=999)) == ANSWERED
    assert agent.turn("", tool_args=shorter, piece=999) == []
    detected, _ = agent.turn("", tool_args=LOOP * 99, piece=999)
    assert detected.action == "correct"
    assert 8 * usual <= detected.detection.chars <= 12 * usual


@pytest.mark.parametrize(
    "allow",
    [
        lambda guard: guard.control("allow"),
        lambda guard: guard.command("/unstuck Allow")[1],
        lambda guard: guard.prompt(" unstuck allow\r\n", origin="user"),
        lambda guard: guard.prompt("/unstuck allow"),
    ],
)
def test_allow_lifts_the_stop_and_leaves_only_that_repeating_alone(agent, allow):
    agent.correction()
    agent.until_verdict()
    assert types(allow(agent.guard))[0] == "allowed"
    assert (agent.guard.status().state, agent.guard.status().epoch) == ("watching", 1)
    assert agent.until_verdict(most=100)[0] is None
    assert types(agent.until_verdict("make lint", result="No such target.")[1]) == CORRECTED
    agent.guard.prompt("Now publish the changelog.")
    agent.guard.configure(sensitivity="eager")
    assert agent.until_verdict(most=100)[0] is None


def test_allow_covers_repeating_text_and_runs(agent):
    agent.turn("", text=LOOP)
    agent.guard.control("allow")
    assert agent.turn("", text=LOOP * 20, piece=999) == []
    assert types(agent.turn("", thinking=LOOP)) == CORRECTED
    guard = Guard()
    runs = (guard.prompt("continue") + guard.end_run("All quiet.") for _ in range(40))
    assert types(next(filter(None, runs))) == CORRECTED
    guard.control("allow")
    assert not any(runs)


def test_only_the_person_allows_and_only_what_was_found(agent):
    assert "nothing to allow" in agent.guard.command("/unstuck allow")[0]
    agent.correction()
    assert agent.guard.prompt("unstuck allow", origin="host") + agent.turn(text="unstuck allow") == []
    assert types(agent.until_verdict()[1]) == STOPPED


@pytest.mark.parametrize("pattern", ["DEPLOY", "^bash$", "^make deploy$", "bash.*deploy"])
def test_calls_that_may_repeat_are_never_evidence(pattern):
    agent = Agent(may_repeat=[pattern], literal_rules=True)
    for _ in range(30):
        events = agent.turn(thinking="Is it there by now, I wonder?") + agent.turn()
        assert events + agent.guard.end_run("Not there.") + agent.guard.prompt("continue") == []


def test_may_repeat_covers_listed_actions_and_hides_no_other_loop():
    agent = Agent(may_repeat=["deploy"])
    for _ in range(30):
        assert agent.guard.prompt("continue") + agent.guard.end_run("No.", actions=[("deploy", {})]) == []
    assert "corrected" in types(it for _ in range(6) for it in agent.turn() + agent.turn("make lint"))
    with pytest.raises(InvalidInput, match=r"may_repeat.*RE2"):
        Guard(may_repeat=["("])


SECRET = "hunter2"
KEY = "sk9Xw2Lq8Zr4Tn6Vb1Ym"


@pytest.mark.parametrize(
    ("name", "args", "label"),
    [
        ("bash", {"command": "make build"}, "make build"),
        ("bash", {"command": "/bin/zsh -lc 'make build'"}, "make build"),
        ("bash", {"command": "cd /srv/shop && make build | tail -5"}, "make build | tail"),
        ("shell", {"command": ["bash", "-lc", "make  build"]}, "make build"),
        ("bash", {"command": f"TOKEN={SECRET} B='a {SECRET}' C=$(cat a {SECRET}) make build"}, "make build"),
        ("bash", {"command": f"export TOKEN={SECRET} && make build"}, "make build"),
        ("bash", {"command": f"mysql -p{SECRET} -u {SECRET} --pass={SECRET} --key {SECRET}"}, "mysql"),
        ("bash", {"command": f"mysql --password \\\n  {SECRET}"}, "mysql"),
        ("bash", {"command": f"kubectl -n {SECRET} get pods # {SECRET}"}, "kubectl get pods"),
        (
            "bash",
            {"command": f'curl https://me:{SECRET}@a.example/{SECRET} -H "A: \\" {SECRET}"'},
            "curl a.example",
        ),
        ("bash", {"command": f"./login {KEY}"}, "./login"),
        ("bash", {"command": f"psql shop <<EOF\n{SECRET}\nEOF"}, "psql shop"),
        ("bash", {"command": "make \x1b[2J `x` " + "all " * 40}, "make " + "all " * 10 + "al…"),
        ("edit", {"path": "src/db.py", "old": SECRET, "new": "b"}, "edit src/db.py"),
        ("apply_patch", f"*** Begin Patch\n*** Update File: src/db.py\n+{SECRET}", "apply_patch src/db.py"),
        ("fetch", {"url": f"https://a.example/x?key={SECRET}"}, "fetch a.example"),
        ("deploy", {"token": SECRET}, "deploy"),
    ],
)
def test_a_label_names_the_call_without_values_and_its_pattern_allows_it(name, args, label):
    def loop(guard):
        return [event for _ in range(30) for event in guard.tool_result(name, args, "Denied.", True)]

    guard = Guard(labels=True)
    corrected = loop(guard)[1]
    allowed, notice = guard.control("allow")
    assert corrected.detection.label == label
    assert f"`{label}`" in corrected.message
    assert f"`{label}`" in notice.message
    assert SECRET not in repr([corrected, allowed]) and KEY not in repr(allowed)
    assert loop(Guard(may_repeat=[allowed.pattern])) == []
    assert Agent(may_repeat=[allowed.pattern]).correction("make deploy")
    assert loop(Guard())[1].detection.label is None


def test_a_pattern_keeps_the_file_that_follows_an_option():
    agent = Agent(labels=True)
    agent.correction(f"pytest -q tests/test_sync.py -k {SECRET}")
    assert agent.guard.control("allow")[0].pattern == r"^pytest -q tests/test_sync\.py -k.*"


def test_a_cycles_label_names_its_calls():
    agent = Agent(labels=True)
    events = [it for _ in range(4) for it in agent.turn("make a") + agent.turn("make b", result="No.")]
    assert events[0].detection.label == "make a, make b"
