"""`unstuck acp` round the released agents that speak the Agent Client Protocol."""

import itertools
import json

import pytest

from tests.clients.acp.editor import guarded
from tests.hosts.rig import Call, Repeat, Reply, Shell

CIRCLE = "Wait, the setting might be in the other file, so let me think about that again. "
CORRECTION = "[unstuck] You appear to be stuck."
ACP_ARGUMENT = {"opencode": "acp", "gemini": "--acp"}

pytestmark = pytest.mark.parametrize("host", ACP_ARGUMENT, indirect=True)


async def converse(host, *prompts):
    """Returns each turn's stop reason or error, and what the person read."""
    async with guarded(host.program, ACP_ARGUMENT[host.name], env=host.env, cwd=host.cwd) as editor:
        session = await editor.open(host.cwd)
        return *[await editor.ask(session, prompt) for prompt in prompts], editor.read(session)


async def test_looping_thoughts_are_corrected_once_and_then_stopped(host, model):
    model.script = [Reply(thinking=Repeat(CIRCLE))] * 2
    error, read = await converse(host, "Find the setting.")
    assert error.code == 3
    assert [request.text.count(CORRECTION) for request in model.requests] == [0, 1]
    assert all(request.was_cut() for request in model.requests)
    assert (read.count(CORRECTION), read.count("[unstuck] Stopped")) == (1, 1)


async def test_an_agent_that_takes_the_correction_finishes_the_turn(host, model):
    model.script = [Reply(thinking=Repeat(CIRCLE)), Reply("It is in the other file.")]
    reason, read = await converse(host, "Find the setting.")
    assert reason == "end_turn"
    assert read.endswith("It is in the other file.")


async def test_a_failing_call_is_corrected_once_and_then_stopped_and_continue_is_guarded(host, model):
    if host.name == "gemini":
        # It hides the arguments from us, so its own guard would end the turn first.
        settings = json.loads((host.home / ".gemini/settings.json").read_text())
        settings["model"]["disableLoopDetection"] = True
        host.write(".gemini/settings.json", settings)
    missing = str(host.cwd / "missing.txt")
    calls = {
        "opencode": Call("read", {"filePath": missing}),
        "gemini": Call("read_file", {"file_path": missing}),
    }
    model.script = lambda _request: Reply(calls=[calls[host.name]])
    error, again, read = await converse(host, "Find the setting.", "continue")
    assert (error.code, again.code) == (3, 3), (error, again, read)
    corrections = [request.text.count(CORRECTION) for request in model.requests]
    # Gemini CLI forgets a cancelled turn, and the correction with it.
    assert [count for count, _ in itertools.groupby(corrections)] in ([0, 1], [0, 1, 0])
    assert (read.count(CORRECTION), read.count("[unstuck] Stopped")) == (1, 2)
    entries = host.execute(["unstuck", "log", "--json"]).events
    assert [entry["type"] for entry in entries] == ["stopped", "stopped", "corrected"]


async def test_a_healthy_run_is_untouched(host, model):
    """The same command six times, with a new result each time, which Gemini CLI does not show."""
    model.script = []
    for fruit in ["apple", "banana", "cherry", "damson", "elder", "fig"]:
        model.script.append(Reply(calls=[Shell(f"echo {fruit} > basket"), Shell("cat basket")]))
    model.script.append(Reply("All six are checked."))
    assert await converse(host, "Check each fruit.") == ("end_turn", "All six are checked.")
    assert not any("[unstuck]" in request.text for request in model.requests)


async def test_an_agent_that_answers_goes_on_repeating(host, model):
    if host.name == "gemini":
        pytest.skip("it does not show a call's arguments")
    commands = ["cat lock # unstuck: deliberate, the lock is on its way", *["cat lock"] * 8]
    later = iter([*(Reply(calls=[Shell(command)]) for command in commands), Reply("It never came.")])
    # The host may ask once more before our cancel reaches it.
    model.script = lambda request: (
        next(later) if CORRECTION in request.text else Reply(calls=[Shell("cat lock")])
    )
    reason, read = await converse(host, "Look at the lock.")
    assert (reason, read.count(CORRECTION[10:])) == ("end_turn", 1)
    assert "repeating \\`cat lock\\` is deliberate" in read
