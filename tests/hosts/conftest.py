from contextlib import closing

import pytest

from tests.hosts.rig import HOSTS, ScriptedModel


def pytest_configure(config):
    for name in HOSTS:
        config.addinivalue_line("markers", f"{marker(name)}: runs the released {name}")


def marker(name):
    return name.replace("-", "_")


def pytest_itemcollected(item):
    """Mark each test with its host, so that `-m pi` selects all that need only Pi."""
    chosen = item.callspec.params.get("host") if hasattr(item, "callspec") else None
    for name in HOSTS:
        if name == chosen or marker(name) in getattr(item, "fixturenames", ()):
            item.add_marker(marker(name))


@pytest.fixture
def model():
    with closing(ScriptedModel()) as server:
        yield server
    if server.faults:
        raise server.faults[0]


@pytest.fixture(params=HOSTS)
def host(request, model):
    """Each host in turn."""
    with closing(HOSTS[request.param](model)) as launcher:
        yield launcher


def host_fixture(name):
    @pytest.fixture(name=marker(name))
    def fixture(model):
        with closing(HOSTS[name](model)) as launcher:
            yield launcher

    return fixture


pi, claude_code, codex, gemini, opencode, copilot = map(host_fixture, HOSTS)
