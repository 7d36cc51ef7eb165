import pytest

from tests.support import LOOP, types
from unstuck import Guard, InvalidInput
from unstuck.settings.values import parse_assignments


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"window_word": 9}, "unknown setting 'window_word'; did you mean window_words"),
        ({"window_words": 0}, "window_words: Expected `int` >= "),
        ({"window_words": "96"}, "window_words: Expected `int`, got `str`"),
        ({"repeats": True}, "repeats: Expected `int`, got `bool`"),
        ({"sensitivity": "high"}, "sensitivity: .*one of balanced, cautious, eager"),
        ({"retry_jitter": float("nan")}, "retry_jitter"),
        ({"intervals": []}, "intervals: .*length >= 1"),
        ({"intervals": [1] * 9}, "intervals: .*length <= 8"),
        ({"intervals": [5, 0]}, "intervals: .*>= 1"),
        ({"continuation_pattern": "(a"}, "continuation_pattern"),
        ({"transient_patterns": ["ok", "[z-a]"]}, "transient_patterns"),
        ({"message": " "}, "message"),
    ],
)
def test_an_invalid_setting_is_named_and_changes_nothing(settings, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        Guard(**settings)
    guard = Guard()
    with pytest.raises(InvalidInput, match=complaint):
        guard.configure(watch_only=True, **settings)
    assert guard.status().settings == Guard().status().settings


def test_an_explicit_setting_wins_over_unattended():
    settings = Guard(unattended=True, forgive_after_steps=0).status().settings
    assert (settings["forgive_after_steps"], settings["wait_for_quota"]) == (0, True)


@pytest.mark.parametrize(
    ("words", "key", "value"),
    [
        ("window_words=48", "window_words", 48),
        ("Window-Words=48 repeats=4", "window_words", 48),
        ("window_words = 48", "window_words", 48),
        ("sensitivity=Eager", "sensitivity", "eager"),
        ("watch_only=ON", "watch_only", True),
        ("checkpoints=false", "checkpoints", False),
        ("retry_cap_s=1.5", "retry_cap_s", 1.5),
        ("intervals=5,3", "intervals", (5, 3)),
        ("intervals=[5,3]", "intervals", (5, 3)),
        ("policy=correct,Correct,stop", "policy", ("correct", "correct", "stop")),
        (r"transient_patterns=\d{1,3}#x", "transient_patterns", (r"\d{1,3}#x",)),
        ('message="Stop, and think = hard."', "message", "Stop, and think = hard."),
        ("window_turns=", "window_turns", 10),
    ],
)
def test_settings_as_people_type_them(words, key, value):
    guard = Guard()
    guard.configure(window_turns=20)
    message, _ = guard.command(f"/unstuck {words}")
    assert guard.status().settings[key] == value
    assert key in message


@pytest.mark.parametrize("words", ["dance", "repeats=4 dance", "repeats=4 window_words=many", 'message="a'])
def test_a_bad_command_changes_nothing(words):
    guard = Guard()
    with pytest.raises(InvalidInput):
        guard.command(f"/unstuck {words}")
    assert guard.status().settings["repeats"] == 3


def test_a_change_applies_in_the_middle_of_a_response():
    guard = Guard()
    guard.delta("thinking", LOOP[:800])
    guard.command("/unstuck watch_only=true")
    assert [event.action for event in guard.delta("thinking", LOOP)] == ["notify"]


def test_the_commands_and_the_status():
    guard = Guard()
    guard.prompt("Deploy.")
    guard.delta("thinking", LOOP)
    status = guard.command("/unstuck status")[0]
    assert status == guard.command("/unstuck")[0]
    for part in ("watching", "epoch 1", "corrections 1", "window_words=96"):
        assert part in status
    lines = ["off", "ON", "reset", "enabled=false"]
    events = [event for line in lines for event in guard.command(f"/unstuck {line}")[1]]
    assert types(events) == ["disabled", "enabled", "reset", "disabled"]


@pytest.mark.parametrize(
    ("typed", "patterns"),
    [("""["^make poll$", 'a,b']""", ("^make poll$", "a,b")), ("[12]", ("[12]",)), ("[ab],c", ("[ab],c",))],
)
def test_a_list_of_patterns_may_be_written_as_in_a_file(typed, patterns):
    assert parse_assignments([f"may_repeat={typed}"]) == {"may_repeat": patterns}


def test_so_may_the_words_of_a_command():
    assert parse_assignments(['notify_command=["tee", "a b"]']) == {"notify_command": ("tee", "a b")}
