from contextlib import closing

import pytest

from tests.clients.hooks.machine import Machine


@pytest.fixture
def machine():
    with closing(Machine()) as fresh:
        yield fresh


@pytest.fixture(scope="module")
def warm():
    """A machine whose daemon a module's tests share, each with sessions of its own."""
    with closing(Machine()) as shared:
        yield shared
