"""The words of a model's reply, as `gist.fold` spells them. They are English only."""

import re

from . import vocabulary

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
TIME_UNIT = r"(?:ms|(?:milli)?seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?)"
TIME_AS_MEASURE = r"(?:eta|latency|p\d\d|median|benchmark|lag|runtime|down to|now takes)\b"
ROUND = r"(?:round|attempt|iteration|cycle|tick|continuation|nudge|reminder)"
# These are verbs too: "try 4 threads" counts threads.
ROUND_OR_VERB = r"(?:try|retry|check|poll|turn|loop|continue)"
FILLER = vocabulary(
    """the an is are am be been being it its i my we this that there of at as and so still yet again just
    currently now right moment far has have do does please ok okay well also after for"""
)
NO_TOPIC = vocabulary(
    """a to of in on by or but if with from about you your me us not no can will would shall should could let
    go going ahead get getting start starting begin proceed proceeding continue continuing work working next
    then away take look sure alright understood sorry apologies actually really immediately"""
)
DELIVERS = re.compile(
    r"```|\bhere (?:is|are|the)\b|(?:^|[.!:;\n] ?|\bi (?:have |just |also |now )?)"
    r"(?!(?:need|proceed|block|understood|noted|agreed|acknowledged|stop|paus|wait|ask|tri|check|mention"
    r"|explain|stat|promis|denied|fail|unchanged|apolog|retri|recheck|attempt|halt|stall|expired|requir))"
    r"(?:[a-z]{2,20}ed|wrote|made|built|ran|sent|done)\b"
    r"|(?<!not )(?<!be )\b(?:is|are|was|were|been|now) (?:done|complete|finished|fixed|merged)\b"
)
PROMISES = re.compile(
    r"\b(?:i (?:will|shall|am going to|going to|am about to|about to|intend to|plan to)(?! not| wait| need)"
    r"|let me(?! know)|let us|(?:i|i am) (?:now )?(?:working|starting|proceeding|continuing|getting)"
    r"|we will|will do|on it|one moment|next step)\b"
    r"|(?:^|[.!,] )(?:now )?(?:working on|starting|proceeding|continuing|getting|about to|going to)\b"
    r"|(?:^|[.!,] )[a-z]{2,20}ing\b[^.!\n]{0,80}\b(?:now|next|right away)\b"
)
BLOCKED = re.compile(
    r"\b(?:can not|could not|unable|not able|no way|blocked|blocker|blocking|stuck|on hold|impossible|denied"
    r"|unavailable|not (?:available|possible|set|have)|no access|awaiting|waiting (?:on|for)"
    r"|nothing (?:more|else|left|further|to do)|no (?:further|more|remaining) |already (?:done|complete))"
)
LACKS = re.compile(
    r"\b(?:missing|lacks?|needs?|needed|requires?|required|(?:until|once|unless) you|without"
    r"|please (?:provide|confirm|approve|grant|supply|share|set))\b"
)
ON_A_CONDITION = re.compile(r"\?|\b(?:(?:once|when|if|until) you|let me know|feel free)\b")
WAITING = re.compile(
    r"\b(?:still (?:running|building|deploying|compiling|processing|training|pending|queued)|in progress"
    r"|(?:is|are) (?:running|pending|queued)|(?:waiting|wait) (?:for|on) [^.\n]{1,60} to (?:finish|complete))"
)
ON_A_PERSON = re.compile(r"\b(?:your?|approval|confirmation)\b")
COUNT = re.compile(r"(?<![\w./])(\d{1,3})(?: of |/| von | de | sur | di | из )(\d\d?|100)(?![\d/])")
