"""Random traffic through the whole core, checked against the invariants in docs/architecture.md."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from tests.daemon.server.harness import Bench
from tests.support import LOOP, fresh_prose

FOR_THE_MODEL = {"corrected", "retry", "round", "reorient"}
SESSIONS = st.sampled_from(["a", "a", "a", "b"])
RESPONSES = st.sampled_from([None, None, 1, 2, 3])
ERRORS = ["Overloaded", "Invalid API key.", "Usage limit reached. Try again in 5 hours."]


class Ledger:
    """What a host can tell about one session from its events alone."""

    def __init__(self):
        self.epoch = 0
        self.stopped = self.off = self.owes_correction = self.goes_on = False
        self.cut = set()
        self.last_message = "continue"

    def hear(self, event):
        kind = event["type"]
        assert event["epoch"] >= self.epoch
        if event["epoch"] > self.epoch:
            self.stopped = self.owes_correction = False
        self.epoch = event["epoch"]
        assert not (self.stopped and kind in FOR_THE_MODEL)
        assert not (self.stopped and kind == "detected" and not self.goes_on)
        assert not (self.owes_correction and kind in {"round", "retry", "reorient"})
        self.last_message = event.get("message", self.last_message) if kind != "notice" else self.last_message
        if kind == "detected":
            assert not self.off
            assert event["response"] not in self.cut
        elif kind in ("corrected", "stopped"):
            self.stopped, self.goes_on = kind == "stopped", False
            self.owes_correction = kind == "corrected" and event["abort"]
            self.cut |= {event["response"]} - {None} if event["abort"] else set()
        elif kind == "allowed":
            self.stopped = False
        elif kind in ("enabled", "disabled"):
            self.off, self.stopped = kind == "disabled", False


class Core(RuleBasedStateMachine):
    """Session `a` also runs alone in a second daemon, where it must fare the same."""

    @initialize(
        capabilities=st.fixed_dictionaries(
            dict.fromkeys(["retry", "policy_decide", "rounds_compare", "checkpoint_tool"], st.booleans())
        ),
        unattended=st.booleans(),
        policy=st.sampled_from([["correct", "stop"], ["stop"]]),
    )
    def start(self, capabilities, unattended, policy):
        chosen = {"unattended": unattended, "intervals": [2, 1], "policy": policy}
        self.bench, self.alone = Bench(chosen, **capabilities), Bench(chosen, **capabilities)
        self.ledgers = {"a": Ledger(), "b": Ledger()}
        self.answer = None

    def settle(self, bench, output):
        """Answers each question at once, and returns the events."""
        events = []
        for item in output:
            if item.get("method") == "event":
                events.append(item["params"])
            elif "id" in item and "method" in item:
                events += self.settle(bench, bench.answer(item, result=self.answer))
        assert not [line for line, _ in bench.logged if line[0] == "error"]
        return events

    def check(self, output, output_alone):
        events = self.settle(self.bench, output)
        assert [event for event in events if event["session"] == "a"] == self.settle(self.alone, output_alone)
        for event in events:
            self.ledgers[event["session"]].hear(event)

    def send(self, method, session, **params):
        alone = self.alone.send(method, session=session, **params) if session == "a" else []
        self.check(self.bench.send(method, session=session, **params), alone)

    @rule(
        answer=st.sampled_from([None, {"action": "stop", "same": True}, {"action": "notify", "same": False}])
    )
    def change_the_hosts_mind(self, answer):
        self.answer = answer

    @rule(session=SESSIONS, text=st.sampled_from([None, None, "continue", "Write the changelog."]))
    def prompt(self, session, text):
        ledger = self.ledgers[session]
        ledger.owes_correction, ledger.goes_on = False, True
        self.send("prompt", session, text=text or ledger.last_message, origin="user")

    @rule(session=SESSIONS, text=st.sampled_from([LOOP, LOOP, fresh_prose(150)]), response=RESPONSES)
    def think(self, session, text, response):
        # A new response shows that the host has gone on.
        self.ledgers[session].owes_correction = False
        self.send("stream/delta", session, channel="thinking", text=text, response=response)

    @rule(
        session=SESSIONS, method=st.sampled_from(["stream/end", "turn/end", "turn/end", "context/compacted"])
    )
    def mark(self, session, method):
        self.send(method, session)

    @rule(session=SESSIONS)
    def answer_the_offer(self, session):
        self.ledgers[session].owes_correction = False
        self.send("stream/delta", session, channel="text", text="unstuck: deliberate, it is flaky")

    @rule(session=SESSIONS, times=st.integers(1, 5))
    def call(self, session, times):
        for _ in range(times):
            self.send("tool/result", session, name="deploy", result="Denied.", error=True)

    @rule(
        session=SESSIONS,
        end=st.sampled_from(
            [
                {"interrupted": True},
                {"outcome": "Blocked."},
                {"outcome": ""},
                *({"error": text} for text in ERRORS),
            ]
        ),
    )
    def end_run(self, session, end):
        self.send("run/end", session, **end)
        self.send("turn/end", session)
        self.ledgers[session].owes_correction = False

    @rule(
        session=SESSIONS,
        action=st.sampled_from(["on", "on", "off", "pause", "resume", "reset", "allow", "ignore-next-run"]),
    )
    def control(self, session, action):
        self.send("session/control", session, action=action)

    @rule(
        session=SESSIONS,
        text=st.sampled_from(["/loop Check.", "/loop 1m Check.", "/loop stop", "/unstuck repeats=4"]),
    )
    def command(self, session, text):
        self.send("session/command", session, text=text)

    @rule(seconds=st.sampled_from([1, 61, 200]))
    def wait(self, seconds):
        self.check(self.bench.wait(seconds), self.alone.wait(seconds))

    @rule(
        method=st.sampled_from(["prompt", "stream/delta", "tool/result", "run/end", "session/configure"]),
        params=st.dictionaries(
            st.sampled_from(["text", "channel", "name", "args", "actions", "settings"]),
            st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=2)),
        ),
    )
    def garbage_on_another_session(self, method, params):
        self.bench.send(method, session="c", **params)


TestCore = Core.TestCase
TestCore.settings = settings(max_examples=120, stateful_step_count=40)
