import pytest

from tests.clients.hooks.conftest import machine as machine
from unstuck_clients.formats.transcripts.store import stores


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A user with no journal yet."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in (name for store in stores() for name in store.variables):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr("unstuck_clients.journal.store._impatient_until", 0.0)
    monkeypatch.chdir(tmp_path)
    return tmp_path
