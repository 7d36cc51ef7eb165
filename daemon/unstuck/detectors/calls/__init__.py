"""The rules that read tool calls and turns."""

from .request import call_key
from .watch import CallWatch

__all__ = ["CallWatch", "call_key"]
