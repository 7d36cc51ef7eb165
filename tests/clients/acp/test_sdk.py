"""The proxy as a program, with the protocol's own SDK on both sides."""

import asyncio
import sys
from pathlib import Path

import pytest
import pytest_asyncio

from tests.clients.acp.editor import guarded

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def editor():
    async with guarded(sys.executable, str(Path(__file__).with_name("sdk_agent.py"))) as editor:
        yield editor


async def heard(editor, session):
    said = (await editor.agent.ext_method("log", {"session": session}))["heard"]
    return ["<correction>" if text.startswith("[unstuck] You appear") else text for text in said]


async def test_healthy_work_is_untouched(editor, tmp_path):
    session = await editor.open(tmp_path)
    assert await editor.ask(session, "works") == "end_turn"
    assert await heard(editor, session) == ["works"]
    assert [update.content.text for name, update in editor.updates if name == session] == ["Fixed it."]


@pytest.mark.parametrize("habits", ["thinks", "calls", "thinks raises", "thinks finishes"])
async def test_a_loop_is_corrected_once_and_then_stopped(editor, tmp_path, habits):
    session = await editor.open(tmp_path)
    error = await editor.ask(session, habits)
    assert (error.code, str(error)[:17]) == (3, "unstuck: Stopped ")
    assert await heard(editor, session) == [habits, "<cancel>", "<correction>", "<cancel>"]
    assert editor.read(session).count("You appear to be stuck") == 1
    assert editor.read(session).count("[unstuck] Stopped") == 1
    assert await editor.ask(session, "Now do something that works") == "end_turn"


async def test_an_agent_that_takes_the_correction_ends_the_same_turn_well(editor, tmp_path):
    session = await editor.open(tmp_path)
    assert await editor.ask(session, "learns") == "end_turn"
    assert await heard(editor, session) == ["learns", "<cancel>", "<correction>"]
    assert editor.read(session).endswith("Fixed it.")


async def test_sessions_do_not_touch_each_other(editor, tmp_path):
    habits = ["thinks", "works", "calls learns", "works"]
    sessions = [await editor.open(tmp_path) for _ in habits]
    stopped, *others = await asyncio.gather(*map(editor.ask, sessions, habits))
    assert (stopped.code, others) == (3, ["end_turn"] * 3)
    assert [len(await heard(editor, session)) for session in sessions] == [4, 1, 3, 1]


async def test_an_open_permission_request_is_cancelled(editor, tmp_path, monkeypatch):
    monkeypatch.setattr(editor, "person_is_away", True)
    session = await editor.open(tmp_path)
    assert await editor.ask(session, "asks learns") == "end_turn"
    assert sorted(await heard(editor, session)) == ["<cancel>", "<cancelled>", "<correction>", "asks learns"]


async def test_replayed_history_is_not_live_work(editor, tmp_path):
    await editor.agent.load_session(cwd=str(tmp_path), session_id="old", mcp_servers=[])
    assert await editor.ask("old", "works") == "end_turn"
    assert editor.read("old") == "Fixed it."


async def test_the_projects_settings_apply(editor, tmp_path):
    (tmp_path / "unstuck.toml").write_text('policy = ["stop"]')
    session = await editor.open(tmp_path)
    assert (await editor.ask(session, "thinks")).code == 3
    assert await heard(editor, session) == ["thinks", "<cancel>"]


async def test_a_bad_settings_file_is_named_once(editor, tmp_path):
    (tmp_path / "unstuck.toml").write_text("no = such")
    session = await editor.open(tmp_path)
    assert [await editor.ask(session, "works") for _ in range(2)] == ["end_turn"] * 2
    assert editor.read(session).count("unstuck.toml was ignored") == 1


async def test_a_command_never_reaches_the_agent(editor, tmp_path):
    session = await editor.open(tmp_path)
    assert await editor.ask(session, "/unstuck status") == "end_turn"
    assert await heard(editor, session) == []
    assert "unstuck is watching" in editor.read(session)


async def test_hooks_inside_the_agent_are_told_to_stand_down(editor):
    assert (await editor.agent.ext_method("log", {"session": ""}))["supervised"] == "1"
