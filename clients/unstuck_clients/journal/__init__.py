"""The record of what unstuck did in live sessions, and of what came of it."""

from .entry import Whereabouts
from .recorded import RecordedSession

__all__ = ["RecordedSession", "Whereabouts"]
