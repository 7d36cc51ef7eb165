import os

import pytest

from unstuck.settings.files import load_config


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/unstuck").mkdir(parents=True)
    return tmp_path / "config/unstuck"


@pytest.fixture
def project(tmp_path, user):
    (tmp_path / "shop/.git").mkdir(parents=True)
    return tmp_path / "shop"


def test_later_layers_win(user, project):
    (user / "config.toml").write_text("repeats = 4\nwindow_words = 10\nwindow_turns = 5")
    (project / "unstuck.toml").write_text("window_words = 20\nwindow_turns = 6")
    (project / "pyproject.toml").write_text("[tool.unstuck]\nwindow_words = 30")
    (project / "src").mkdir()
    (project / "src/pyproject.toml").write_text("[tool.other]\nbroken")
    config = load_config(project / "src", {"window_turns": 7})
    assert (config.values, config.warnings) == ({"repeats": 4, "window_words": 20, "window_turns": 7}, ())


def test_the_search_ends_at_the_repositorys_root(project):
    (project.parent / "unstuck.toml").write_text("repeats = 9")
    assert load_config(project).values == {}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("unstuck.toml", b'\xef\xbb\xbf\r\n# mine\r\nsensitivity = "eager"\r\n\r\n'),
        ("unstuck.toml", b'Sensitivity = "EAGER"'),
        ("unstuck.toml", b'[tool.unstuck]\nsensitivity = "eager"'),
        ("pyproject.toml", b'\xef\xbb\xbf[project]\nname = "shop"\n[tool.Unstuck]\nsensitivity = "eager"'),
        ("pyproject.toml", b'[tool]\nunstuck = {sensitivity = "eager"}'),
    ],
)
def test_files_as_people_save_them(project, name, content):
    (project / name).write_bytes(content)
    config = load_config(project)
    assert (config.values, config.warnings) == ({"sensitivity": "eager"}, ())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"repeats = 4\nwindow_words = 0", "window_words"),
        (b"repeats = 4\nREPEATS = 5", "twice"),
        (b"repeats 4", "line 1"),
        ("repeats = 4".encode("utf-16"), "not saved as UTF-8"),
        (b"a = " + b"[" * 50_000, "recursion"),
        (b"#" * 2_000_000, "larger than 1024 KiB"),
    ],
    ids=range(6),
)
def test_a_bad_file_gives_a_warning_and_the_defaults(project, content, cause):
    (project / "unstuck.toml").write_bytes(content)
    config = load_config(project)
    assert config.values == {}
    assert cause in config.warnings[0]
    assert "unstuck.toml" in config.warnings[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sensitivty = 'eager'", "unknown setting 'sensitivty'; did you mean sensitivity?"),
        ("[tool.unstuck]\nrepeats = 5", "unknown setting 'tool'"),
        ("Notify-Command = 'touch gotcha'", "notify_command is taken only from your own config.toml"),
    ],
)
def test_a_key_that_cannot_be_used_is_named_and_the_rest_applies(project, line, cause):
    (project / "unstuck.toml").write_text(f"repeats = 4\n{line}")
    config = load_config(project)
    assert config.values == {"repeats": 4}
    assert config.warnings == (f"A key in {project / 'unstuck.toml'} was ignored: {cause}",)


def test_the_users_and_the_projects_may_repeat_add_up(user, project):
    (user / "config.toml").write_text("may_repeat = ['mine']")
    (project / "unstuck.toml").write_text("may_repeat = ['ours']")
    assert load_config(project).values == {"may_repeat": ("mine", "ours")}


@pytest.mark.parametrize("name", ["unstuck.toml", "reorient.md"])
def test_a_project_cannot_make_us_read_outside_it(project, name):
    (project.parent / "secret").write_text("hunter2 = 1")
    (project / "unstuck.toml").touch()
    (project / name).unlink(missing_ok=True)
    (project / name).symlink_to(project.parent / "secret")
    config = load_config(project)
    assert "outside the project" in config.warnings[0]
    assert "hunter2" not in repr(config)


def test_a_pipe_in_place_of_a_file_does_not_hang(project):
    os.mkfifo(project / "unstuck.toml")
    assert "not a regular file" in load_config(project).warnings[0]


def test_the_users_own_files_may_be_links(user, project):
    (project / "dotfile").write_text("repeats = 4")
    (user / "config.toml").symlink_to(project / "dotfile")
    assert load_config(None).values == {"repeats": 4}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"\xef\xbb\xbfWhy?\r\nHow?\r\n", "Why?\nHow?"),
        (b" \n", "Mine?"),
        (b"\xff\xfe", "Mine?"),
        (None, "Mine?"),
    ],
)
def test_the_nearest_usable_questions_win(user, project, content, expected):
    (user / "reorient.md").write_text("Mine?")
    (project / "unstuck.toml").touch()
    if content is not None:
        (project / "reorient.md").write_bytes(content)
    assert load_config(project).questions == expected
