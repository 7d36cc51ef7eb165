import pytest
from click.testing import CliRunner

from unstuck_clients.commands.scan import scan as command


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty working folder, with none of this machine's settings."""
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    work = tmp_path / "work"
    (work / ".git").mkdir(parents=True)
    monkeypatch.chdir(work)
    return work


@pytest.fixture
def scan():
    return lambda *arguments, input=None: CliRunner().invoke(
        command, arguments, input, catch_exceptions=False
    )
