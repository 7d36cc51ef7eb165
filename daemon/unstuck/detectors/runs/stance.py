"""What a reply says of the work: done, about to be done, blocked or awaited. It reads English only."""

import re
from enum import Flag, auto

from ...evidence.gist import fold

_SHORT_CHARS = 500
_READ_CHARS = 2000


class Stance(Flag):
    NONE = 0
    DELIVERS = auto()
    PROMISES = auto()
    BLOCKED = auto()
    WAITING = auto()


_DELIVERS = re.compile(
    r"```|\bhere (?:is|are|the)\b|(?:^|[.!:;\n] ?|\bi (?:have |just |also |now )?)"
    r"(?!(?:need|proceed|block|understood|noted|agreed|acknowledged|stop|paus|wait|ask|tri|check|mention"
    r"|explain|stat|promis|denied|fail|unchanged|apolog|retri|recheck|attempt|halt|stall|expired|requir))"
    r"(?:[a-z]{2,20}ed|wrote|made|built|ran|sent|done)\b"
    r"|(?<!not )(?<!be )\b(?:is|are|was|were|been|now) (?:done|complete|finished|fixed|merged)\b"
)
_PROMISES = re.compile(
    r"\b(?:i (?:will|shall|am going to|going to|am about to|about to|intend to|plan to)(?! not| wait| need)"
    r"|let me(?! know)|let us|(?:i|i am) (?:now )?(?:working|starting|proceeding|continuing|getting)"
    r"|we will|will do|on it|one moment|next step)\b"
    r"|(?:^|[.!,] )(?:now )?(?:working on|starting|proceeding|continuing|getting|about to|going to)\b"
    r"|(?:^|[.!,] )[a-z]{2,20}ing\b[^.!\n]{0,80}\b(?:now|next|right away)\b"
)
_BLOCKED = re.compile(
    r"\b(?:can not|could not|unable|not able|no way|blocked|blocker|blocking|stuck|on hold|impossible|denied"
    r"|unavailable|not (?:available|possible|set|have)|no access|awaiting|waiting (?:on|for)"
    r"|nothing (?:more|else|left|further|to do)|no (?:further|more|remaining) |already (?:done|complete))"
)
_LACKS = re.compile(
    r"\b(?:missing|lacks?|needs?|needed|requires?|required|(?:until|once|unless) you|without"
    r"|please (?:provide|confirm|approve|grant|supply|share|set))\b"
)
_ON_A_CONDITION = re.compile(r"\?|\b(?:(?:once|when|if|until) you|let me know|feel free)\b")
_WAITING = re.compile(
    r"\b(?:still (?:running|building|deploying|compiling|processing|training|pending|queued)|in progress"
    r"|(?:is|are) (?:running|pending|queued)|(?:waiting|wait) (?:for|on) [^.\n]{1,60} to (?:finish|complete))"
)
_ON_A_PERSON = re.compile(r"\b(?:your?|approval|confirmation)\b")


def stance_of(text: str) -> Stance:
    folded = fold(text[-_READ_CHARS:]).strip()
    stance = Stance.NONE
    if _DELIVERS.search(folded):
        stance |= Stance.DELIVERS
    # A long reply is itself work, and a condition or question hands the turn to the person.
    if len(folded) <= _SHORT_CHARS and not _ON_A_CONDITION.search(folded) and _PROMISES.search(folded):
        stance |= Stance.PROMISES
    # A question that names a need is how a healthy conversation goes on.
    lacks = "?" not in folded and _LACKS.search(folded)
    if len(text) <= _READ_CHARS and (lacks or _BLOCKED.search(folded)):
        stance |= Stance.BLOCKED
    if _WAITING.search(folded) and not _ON_A_PERSON.search(folded):
        stance |= Stance.WAITING
    return stance
