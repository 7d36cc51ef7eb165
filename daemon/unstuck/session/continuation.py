"""Tells a prompt that only keeps the agent going from a new instruction.

A new instruction clears a stop, so where the two cannot be told apart the prompt is an instruction.
"""

import re
from collections import deque

from unstuck_protocol import Settings

from ..evidence.gist import ROUND_COUNTER, digest, drop_incidentals, fold, split_ends, split_words
from ..evidence.words.continuations import (
    AUTOMATIC,
    COURTESY,
    GENERAL,
    GO_ON,
    JOINED_COURTESY,
    NOT_FINISHED,
    YES,
)
from ..settings.patterns import matches

_SHORT_CHARS = 120
_REMEMBERED = 16
# A script that only keeps an agent going waits a few seconds. No scheduler ticks faster than once a minute.
_SCHEDULED_S = 45
# Whoever sends the same words more often than this in a row is taken for a program.
_ASKED_AGAIN = 12
# What a host counts beside rounds and time. Other numbers may name the work, as in "fix issue 13".
_BUDGET = re.compile(
    r"\b(?:tokens?|budget|cost|turns|rounds|iterations|steps)(?: used| left| remaining| spent)?"
    r": ?\$?[\d.,]+k?"
    r"|\b\d[\d.,]{0,15}k? (?:tokens|(?:turns?|rounds?|iterations?|steps?) (?:left|remaining|used))"
    r"|[\[(]#?\d{1,9} ?(?:/|of) ?\d{1,9}[\])]|^[\[(]#?\d{1,9}[\])]"
)
_BRACKETS = re.compile(r"\[[^\[\]\n]{1,80}\]")
_MINUTE = re.compile(r"(?<![\d:.])\d\d?:\d\d(?!\d)")
_TAG = re.compile(r"</?[a-z_-]{1,40}>")


class Continuations:
    def __init__(self, settings: Settings) -> None:
        self.pattern = settings.continuation_pattern
        self._instruction = self._instruction_words = 0
        self._subject = 0
        self._minute = ""
        self._last_words = self._times_in_a_row = 0
        self._in_epoch: deque[int] = deque(maxlen=_REMEMBERED)
        self._nudges: deque[int] = deque(maxlen=_REMEMBERED)

    def is_continuation(self, text: str, *, by_person: bool, answered: bool, rested_s: float | None) -> bool:
        """Does this prompt keep the epoch?

        `by_person` is False when the host cannot say who spoke. `answered` tells that the last run did
        its work and replied, and `rested_s` how long ago it ended, unless it stalled.
        """
        text = text.strip()
        if self.pattern is not None and matches(self.pattern, text):
            return True
        if _only_says_go_on(text):
            return self.pattern is None
        if by_person:
            return False
        prompt = _Prompt(text)
        clock_moved = self._minute and prompt.minute not in ("", self._minute)
        if rested_s is not None and not prompt.urges and (clock_moved or rested_s >= _SCHEDULED_S):
            return False  # a scheduled job: time has passed, and the last run had its answer
        return self._is_automatic(prompt) and not (answered and self._asks_again(prompt))

    def note(self, text: str, *, new_epoch: bool, stalled: bool) -> None:
        """`stalled` tells that the last run ended in silence, a blocker or a promise."""
        prompt = _Prompt(text.strip())
        self._times_in_a_row = self._times_in_a_row + 1 if prompt.words == self._last_words else 1
        self._last_words, self._minute = prompt.words, prompt.minute
        if new_epoch:
            self._instruction_words = prompt.words
            self._instruction, self._subject = prompt.key, prompt.subject
            self._in_epoch.clear()
        elif prompt.key not in self._in_epoch:
            self._in_epoch.append(prompt.key)
        # While the agent gets nowhere, any prompt may be a nudge, however it is worded.
        if new_epoch and not (stalled or prompt.urges):
            self._nudges.clear()
        self._nudges.append(prompt.key)

    def _asks_again(self, prompt: "_Prompt") -> bool:
        """A person repeats a short question or order word for word, to have it done afresh."""
        typed = prompt.short and not (prompt.urges or prompt.labelled_automatic)
        return typed and prompt.words == self._instruction_words and self._times_in_a_row < _ASKED_AGAIN

    def _is_automatic(self, prompt: "_Prompt") -> bool:
        repeats = prompt.key == self._instruction or prompt.key in self._in_epoch
        adds_nothing = prompt.urges and prompt.subject in (0, self._subject)
        # Nudges that take turns each start an epoch, until one comes for the third time.
        rotates = self._nudges.count(prompt.key) >= 2
        return prompt.labelled_automatic or repeats or adds_nothing or rotates


class _Prompt:
    def __init__(self, text: str) -> None:
        ends, middle = split_ends(text)
        folded = fold(ends)
        plain = _TAG.sub(" ", ROUND_COUNTER.sub(" ", _BUDGET.sub(" ", folded)))
        self.urges = bool(GO_ON.search(folded) or NOT_FINISHED.search(folded))
        # Times in a nudge are the host's; in an instruction they may be the point: "make it 10s".
        plain = drop_incidentals(plain) if self.urges else _BRACKETS.sub(_without_incidentals, plain)
        rest = GO_ON.sub(" ", NOT_FINISHED.sub(" ", plain))
        subject = " ".join(word for word in split_words(rest) if word not in GENERAL) + middle

        self.key = digest((" ".join(split_words(plain)) or folded) + middle)
        self.words = digest(" ".join(split_words(folded)))
        self.minute = clock[0] if (clock := _MINUTE.search(folded)) else ""
        self.short = len(text) <= _SHORT_CHARS
        self.labelled_automatic = AUTOMATIC.match(folded) is not None
        self.subject = digest(subject) if subject else 0


def _without_incidentals(match: re.Match[str]) -> str:
    return drop_incidentals(match[0])


def _only_says_go_on(text: str) -> bool:
    if len(text) > _SHORT_CHARS:
        return False
    rest, urgings = GO_ON.subn(" ", fold(text))
    words = set(split_words(JOINED_COURTESY.sub(" ", rest)))
    return words <= COURTESY and bool(urgings or words & YES)
