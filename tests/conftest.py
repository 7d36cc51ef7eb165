import os
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_real_settings(tmp_path_factory):
    """No test, and no program that one starts, touches the settings or the journal of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
        patch.setenv("XDG_STATE_HOME", str(home / ".local/state"))
        yield


@pytest.fixture(autouse=True)
def own_environment():
    """A command that runs inside the test's process may set variables for its children."""
    with mock.patch.dict(os.environ):
        yield
