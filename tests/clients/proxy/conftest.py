import itertools
from contextlib import closing

import pytest

from tests.clients.proxy.agents import AGENTS
from tests.clients.proxy.raw import RawUpstream
from tests.clients.proxy.running import Proxy
from tests.hosts.rig import ScriptedModel

_TESTS = itertools.count()


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    with (
        closing(ScriptedModel()) as model,
        closing(Proxy(model.url, tmp_path_factory.mktemp("proxy"))) as proxy,
    ):
        yield model, proxy


@pytest.fixture
def model(shared):
    server, _ = shared
    server.requests, server.side_requests, server.faults = [], [], []
    server.id_prefix = f"test{next(_TESTS)}"
    yield server
    assert not server.faults


@pytest.fixture
def proxy(shared, model):
    """One for most tests, as one is for all of a user's agents."""
    before = len(shared[1].said)
    yield shared[1]
    assert "fault" not in shared[1].said[before:] and "Traceback" not in shared[1].said[before:]


@pytest.fixture
def own_proxy(model, tmp_path):
    started = []

    def start(*options, upstream=model.url, **more):
        started.append(Proxy(upstream, tmp_path, *options, **more))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture(params=AGENTS)
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def shared_raw(tmp_path_factory):
    with (
        closing(RawUpstream()) as raw,
        closing(Proxy(f"{raw.url}/base", tmp_path_factory.mktemp("raw"))) as proxy,
    ):
        raw.proxy = proxy
        yield raw


@pytest.fixture
def raw(shared_raw):
    """Its `proxy` stands before it."""
    shared_raw.reset()
    return shared_raw
