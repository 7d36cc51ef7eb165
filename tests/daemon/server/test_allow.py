"""Labels and `allow --save`, through a real daemon."""

import os
from itertools import count

import pytest

from tests.support import Daemon, types

CALL = {"name": "bash", "args": {"command": "./wait.sh --token s3cret"}, "result": "No.", "error": True}
PATTERN = r"^\./wait\.sh --token.*"
SESSIONS = count()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    return {"env": {"HOME": str(home), "PATH": os.environ["PATH"]}, "cwd": home}


@pytest.fixture(scope="module")
def daemon(home):
    with Daemon("--journal", **home) as daemon:
        yield daemon


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    (tmp_path / "shop/src").mkdir()
    return tmp_path / "shop"


def looping(daemon, project):
    """A new session's way to ask, and what a loop in it caused."""
    session = str(next(SESSIONS))

    def ask(method, **params):
        return daemon.result(method, session=session, **params)

    ask("session/configure", cwd=str(project / "src"))
    return ask, [event for _ in range(20) for event in ask("tool/result", **CALL)["events"]]


def save(daemon, project):
    return looping(daemon, project)[0]("session/command", text="/unstuck allow --save")["message"]


def test_labels_are_on_in_our_routes_until_the_person_says_no(daemon, project):
    assert looping(daemon, project)[1][0]["detection"]["label"] == "./wait.sh"
    (project / "unstuck.toml").write_text("labels = false")
    assert looping(daemon, project)[1][0]["detection"]["label"] is None


def test_a_bare_daemon_has_no_label_to_show_or_save(home, project):
    with Daemon(**home) as daemon:
        assert "wait.sh" not in repr(looping(daemon, project)[1])
        assert "Nothing was saved" in save(daemon, project)
    assert not (project / "unstuck.toml").exists()


def test_a_prompt_saves_too_and_later_sessions_leave_the_call_alone(daemon, project):
    ask, events = looping(daemon, project)
    assert types(events)[-1] == "stopped"
    allowed, notice = ask("prompt", text="unstuck allow --save", origin="user")["events"]
    assert (allowed["pattern"], ask("session/status")["state"]) == (PATTERN, "watching")
    assert str(project / "unstuck.toml") in notice["message"]
    assert (project / "unstuck.toml").read_text() == f"may_repeat = ['{PATTERN}']\n"
    assert looping(daemon, project)[1] == []


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "unstuck.toml",
            "\ufeff# mine\r\nrepeats = 4\r\n",
            "\ufeff# mine\r\nrepeats = 4\r\nmay_repeat = [@]\r\n",
        ),
        ("unstuck.toml", 'May-Repeat = ["other"]  # why', 'May-Repeat = ["other", @]  # why'),
        ("unstuck.toml", "[tool.unstuck]\nrepeats = 4\n", "[tool.unstuck]\nrepeats = 4\nmay_repeat = [@]\n"),
        (
            "pyproject.toml",
            "[tool.Unstuck]\nrepeats = 4\n\n[project]\nname = 'a'\n[tool.ruff]\n",
            "[tool.Unstuck]\nrepeats = 4\nmay_repeat = [@]\n\n[project]\nname = 'a'\n[tool.ruff]\n",
        ),
    ],
    ids=range(4),
)
def test_the_rest_of_the_file_stays_as_it_was(daemon, project, name, before, after):
    (project / name).write_bytes(before.encode())
    save(daemon, project)
    assert (project / name).read_bytes().decode() == after.replace("@", f"'{PATTERN}'")
    assert {path.name for path in project.iterdir()} == {".git", "src", name}
    assert looping(daemon, project)[1] == []


@pytest.mark.parametrize(
    "content", ["repeats 4", "may_repeat = 'one'", f"may_repeat = {['zz'] * 32}"], ids=range(3)
)
def test_a_file_that_cannot_take_it_is_left_alone(daemon, project, content):
    (project / "unstuck.toml").write_text(content)
    assert "is allowed. It could not be saved" in save(daemon, project)
    assert (project / "unstuck.toml").read_text() == content


def test_a_link_out_of_the_project_is_not_written_through(daemon, project):
    (project / "unstuck.toml").symlink_to(project.parent / "elsewhere")
    assert "could not be saved" in save(daemon, project)
    assert not (project.parent / "elsewhere").exists()
