import logging
import random

import pytest


@pytest.fixture
def rng():
    return random.Random(7)


@pytest.fixture(autouse=True)
def no_hidden_fault(caplog):
    """The guard fails open, so a crash in a rule would otherwise pass for healthy text."""
    yield
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.WARNING]
