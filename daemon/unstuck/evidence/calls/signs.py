"""What suggests that a repeat is healthy work. `rules/excuses.py` says what each sign is worth."""

from enum import Flag, auto
from typing import NamedTuple


class Sign(Flag):
    NONE = 0
    PAUSED = auto()
    POLLED = auto()
    FAILED_MEANWHILE = auto()
    PAUSED_AT_THE_END = auto()
    PAUSED_AND_FAILED = auto()
    SLOW = auto()
    ASKED_FOR = auto()
    UNSEEN = auto()
    BATCH = auto()
    LISTING = auto()
    UNDER_WAY = auto()
    EXPECTED_NO = auto()
    NEW_TARGET = auto()
    GUESSED_FAILURE = auto()
    NEW_CURSOR = auto()
    TIMED = auto()
    OTHER_IDS = auto()


class Excuse(NamedTuple):
    sign: Sign
    room: float  # times the usual count before the first correction, which is only a warning
    stops: bool  # may the repeating be stopped in the end?
    reason: str
