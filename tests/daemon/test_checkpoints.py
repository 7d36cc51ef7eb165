import pytest

from tests.support import LOOP, types
from unstuck import Guard, InvalidInput

FIELDS = {"level": "detail", "scope": "the parser", "state": "one test fails", "next": "read the lexer"}


def prompted_at(guard, turns):
    return [turn for turn in range(1, turns + 1) if guard.end_turn()]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, []),
        ({"checkpoints": True}, [20, 35, 45, 55]),
        ({"checkpoints": True, "intervals": [25]}, [25, 50]),
    ],
)
def test_the_schedule(settings, expected):
    assert prompted_at(Guard(**settings), 60) == expected


def test_only_a_users_message_resets_the_count():
    guard = Guard(checkpoints=True, intervals=[3, 2])
    guard.prompt("Fix the parser.")
    prompted_at(guard, 2)
    (reorient,) = guard.end_turn()
    for word in ("level", "scope", "uncertainty", "momentum", "hypothesis", "Level:", "Next:"):
        assert word in reorient.message
    guard.prompt(reorient.message, origin="user")
    guard.prompt("Background job done.", origin="host")
    assert (guard.status().checkpoint.display, guard.status().epoch) == ("Decisions: 3/5", 1)
    guard.prompt("continue")
    assert prompted_at(guard, 5) == [3, 5]


def test_a_checkpoint_is_shown_and_never_moves_the_schedule():
    guard = Guard(checkpoints=True)
    prompted_at(guard, 12)
    (event,) = guard.record_checkpoint(
        **FIELDS | {"state": "s" * 161, "next": "n" * 160, "scope": "a\x1b[2Jb"}
    )
    guard.end_turn()
    shown = guard.status().checkpoint
    assert shown.display == "Decisions: 13/20 · Checkpoint at decision 12"
    assert shown.lines == ["Level: detail", "Scope: a [2Jb", f"State: {'s' * 159}…", f"Next: {'n' * 160}"]
    assert event.state == shown.last.state == "s" * 161
    assert prompted_at(guard, 7) == [7]


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize(
    ("text", "reason"),
    [(" ", "empty"), ("a\nb", "one line"), ("a\u2028b", "one line"), ("x" * 50_001, "at most")],
)
def test_a_bad_field_is_named_with_the_reason(field, text, reason):
    guard = Guard()
    with pytest.raises(InvalidInput, match=f"{field} .*{reason}"):
        guard.record_checkpoint(**FIELDS | {field: text})
    assert guard.status().checkpoint.last is None


def test_reorientation_waits_behind_a_correction_and_never_follows_a_stop():
    guard = Guard(checkpoints=True, intervals=[1])
    _, corrected = guard.delta("thinking", LOOP)
    assert guard.end_turn() + guard.end_run(interrupted=True) + guard.prompt(corrected.message) == []
    assert types(guard.end_turn()) == ["reorient"]
    guard.delta("thinking", LOOP)
    assert prompted_at(guard, 5) == []
