import pytest

from unstuck import Guard

TASK = "Build the login page and the signup page."


def keeps(*prompts, origin=None, **settings):
    """For each prompt after the task, whether it kept the epoch."""
    guard = Guard(**settings)
    guard.prompt(TASK)
    kept = []
    for prompt in prompts:
        epoch = guard.status().epoch
        guard.prompt(prompt, origin=origin)
        kept.append(guard.status().epoch == epoch)
    return kept


@pytest.mark.parametrize("origin", [None, "user"])
@pytest.mark.parametrize(
    "prompt",
    [
        *("continue", "\ufeff CONTINUE.\r\n", "go ahead", "Keep going, please.", "ok, carry on", "yes"),
        *("Don't stop!", "try again", "Please continue from where you left off.", "let's proceed"),
        *("Mach bitte weiter", "continúa, por favor", "Continuez s'il vous plaît", "продолжай", "devam et"),
        *("请继续", "続けてください", "계속해 주세요", "जारी रखें", "ทำต่อ", "استمر"),
    ],
)
def test_short_prompts_keep_the_epoch(prompt, origin):
    assert keeps(prompt, origin=origin) == [True]


@pytest.mark.parametrize("origin", [None, "user"])
@pytest.mark.parametrize(
    "prompt",
    [
        *(
            "continue with the login page",
            "no, use sqlite",
            "don't continue",
            "stop",
            "no",
            "/continue-later",
        ),
        *("go ahead and delete it", "Continue, but ask first.", "yes, the second one", "继续写登录页面"),
        *("Keep working, and add tests too.", "why did you stop?", "fix it", "2", "\ud83d"),
    ],
)
def test_instructions_start_an_epoch(prompt, origin):
    assert keeps(prompt, origin=origin) == [False]


@pytest.mark.parametrize(
    "prompt",
    [
        "The task is not finished yet. Keep working until it is done.",
        "[auto-continue 4] Whatever it takes, ship it.",
        "<reminder>Incomplete items remain in your todo list. Do not ask for permission.</reminder>",
        f"Continue working toward the active goal: {TASK} Tokens used: 18,204",
        "Stop hook feedback: lint is red",
        TASK,
    ],
)
def test_nudges_keep_the_epoch_unless_a_person_spoke(prompt):
    assert keeps(prompt) == [True]
    assert keeps(prompt, origin="user") == [False]


@pytest.mark.parametrize(
    "template",
    [
        "Iteration {}: the oracle demands a green build.",
        "[{}/50] The oracle demands a green build.",
        "[10:0{}:00] The oracle demands a green build.",
        "Keep going, the oracle is hungry. {} minutes have passed.",
        "Die Pipeline ist rot (attempt {}).",
    ],
)
def test_any_wording_is_recognised_when_it_comes_again(template):
    assert keeps(*map(template.format, (1, 2, 3))) == [False, True, True]


@pytest.mark.parametrize(
    "template", ["fix issue {}", "continue with chapter {}", "make the timeout {}s", "try {} threads"]
)
def test_a_number_that_names_the_work_makes_a_new_instruction(template):
    assert keeps(*map(template.format, (1, 2, 3))) == [False] * 3


def test_an_instruction_from_an_earlier_epoch_is_new_again():
    assert keeps(*["run the tests", "commit"] * 3) == [False] * 6


def test_nudges_that_take_turns_are_recognised_the_third_time():
    assert keeps(*["Keep going, champion.", "Carry on, wizard."] * 4) == [False] * 4 + [True] * 4


def test_a_change_in_the_middle_of_a_huge_prompt_is_new():
    padding = "a line of the spec\n" * 5000
    assert keeps(*(f"{padding}{word}{padding}" for word in ("red", "red", "green"))) == [False, True, False]


def test_the_setting_replaces_the_test_for_short_prompts():
    kept = keeps("  ONWARD, NOW\n", "continue", "continue", continuation_pattern="^onward, now$")
    assert kept == [True, False, False]


@pytest.mark.parametrize(("works", "expected"), [(False, ["correct", "stop"]), (True, [])])
def test_prompts_of_any_wording_that_take_turns_are_nudges_while_nothing_gets_done(works, expected):
    guard, actions = Guard(), []
    for prompt in ["Heartbeat: mind the objective.", "Nobody is here, so use your judgement."] * 8:
        guard.prompt(prompt)
        events = (
            guard.end_run("Built it.", actions=[("make", {})]) if works else guard.end_run("", actions=[])
        )
        actions += [event.action for event in events[:1]]
    assert actions[:2] == expected
