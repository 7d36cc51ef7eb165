"""Describes a fault of our own without its message, which could quote a model's or a tool's text."""

import traceback
from pathlib import Path


def describe_fault(fault: BaseException) -> str:
    frames = traceback.extract_tb(fault.__traceback__)[-3:]
    trail = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"{type(fault).__name__} at {trail}"
