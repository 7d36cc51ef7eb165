"""Replies and prompts that only say again what was said."""

from itertools import product

import pytest

from unstuck import Guard
from unstuck_protocol import Detected


def kinds(exchanges, calls=()):
    guard, events = Guard(), []
    for prompt, reply in exchanges:
        events += guard.prompt(prompt)
        for call in calls:
            events += guard.tool_result(*call)
        events += guard.end_run(reply, actions=None if calls else [])
    return [it.detection.kind for it in events if isinstance(it, Detected)]


def mixed(*parts):
    return [" ".join(it) for it in product(*parts)]


def test_two_agents_that_acknowledge_each_other():
    prompts = mixed(["Merci,", "Bien,", "Parfait,", "Merci bien,"], ["rien de plus.", "on attend la revue."])
    replies = mixed(
        ["Compris,", "Noté,", "Compris, noté,", "Noté, compris,"], ["je reste prêt.", "je patiente."]
    )
    pairs = list(zip(prompts + prompts[::-1], replies * 2, strict=True))
    assert kinds(pairs)[:1] == ["repeated_blocker"]


def test_one_answer_to_ever_new_prompts_is_no_loop():
    assert kinds([(f"Remember tree number {n}.", "Stored in my notes.") for n in range(20)]) == []


def test_a_hook_that_blocks_every_ending_is_caught_by_the_sixth_reply():
    replies = mixed(
        ["The work is over.", "My share is over.", "Over now."], ["That hook is gone.", "The hook has left."]
    )
    assert kinds([("Hook said no.", reply) for reply in replies]) == ["repeated_blocker"]


def test_one_new_word_each_time_is_work():
    names = "Tom Ada Bea Cid Dot Eve Fay Gus Hal Ivy".split()  # noqa: SIM905
    assert kinds([("continue", f"Another good name for your cat: {name}") for name in names]) == []


def test_an_emoji_is_a_reply():
    assert kinds([("continue", "🆗")] * 3) == ["outcome_cycle"]


def test_a_scheduled_prompt_starts_afresh_while_its_clock_moves():
    def beats(clock):
        return [(f"[cron {clock(n)}] Look at the queue.", "Quiet.") for n in range(20)]

    look = [("bash", {"command": "./queue"}, "idle")]
    assert kinds(beats(lambda n: f"09:{n + 10}"), look) == []
    assert kinds(beats(lambda n: "09:10"), look)


@pytest.mark.parametrize(("gap_s", "stopped"), [(5, True), (60, False)])
def test_a_prompt_that_comes_on_a_timer_starts_afresh(gap_s, stopped):
    now = 0
    guard = Guard(clock=lambda: now)
    for _ in range(40):
        guard.prompt("Check the inbox.")
        guard.tool_result("list_alerts", {}, "[]")
        guard.end_run("No new alerts.")
        now += gap_s
        if guard.status().state == "stopped":
            break
    assert (guard.status().state == "stopped") == stopped
