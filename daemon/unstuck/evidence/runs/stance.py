"""What a reply says of the work: done, about to be done, blocked or awaited. It reads English only."""

from enum import Flag, auto

from ..gist import fold
from ..words import replies

_SHORT_CHARS = 500
_READ_CHARS = 2000


class Stance(Flag):
    NONE = 0
    DELIVERS = auto()
    PROMISES = auto()
    BLOCKED = auto()
    WAITING = auto()


def stance_of(text: str) -> Stance:
    folded = fold(text[-_READ_CHARS:]).strip()
    stance = Stance.NONE
    if replies.DELIVERS.search(folded):
        stance |= Stance.DELIVERS
    # A long reply is itself work, and a condition or question hands the turn to the person.
    if (
        len(folded) <= _SHORT_CHARS
        and not replies.ON_A_CONDITION.search(folded)
        and replies.PROMISES.search(folded)
    ):
        stance |= Stance.PROMISES
    # A question that names a need is how a healthy conversation goes on.
    lacks = "?" not in folded and replies.LACKS.search(folded)
    if len(text) <= _READ_CHARS and (lacks or replies.BLOCKED.search(folded)):
        stance |= Stance.BLOCKED
    if replies.WAITING.search(folded) and not replies.ON_A_PERSON.search(folded):
        stance |= Stance.WAITING
    return stance
