"""Runs the released agent hosts against a scripted model on loopback."""

from tests.hosts.rig.launchers import HOSTS
from tests.hosts.rig.model import ScriptedModel
from tests.hosts.rig.script import Call, HttpError, Repeat, Reply, Shell

__all__ = ["HOSTS", "Call", "HttpError", "Repeat", "Reply", "ScriptedModel", "Shell"]
