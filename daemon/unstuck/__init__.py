"""Notice when an agent is stuck. Only the names in `__all__` are public."""

from unstuck_protocol import Checkpoint, Corrected, Detected, Detection, Disabled, Enabled, Event, GaveUp
from unstuck_protocol.events import (
    Allowed,
    Deliberate,
    Notice,
    Reorient,
    Reset,
    Retry,
    Round,
    RoundsStopped,
    Stopped,
)

from .guard import Guard, classify_error
from .refusal import InvalidInput

__all__ = [
    "Allowed",
    "Checkpoint",
    "Corrected",
    "Deliberate",
    "Detected",
    "Detection",
    "Disabled",
    "Enabled",
    "Event",
    "GaveUp",
    "Guard",
    "InvalidInput",
    "Notice",
    "Reorient",
    "Reset",
    "Retry",
    "Round",
    "RoundsStopped",
    "Stopped",
    "classify_error",
]
