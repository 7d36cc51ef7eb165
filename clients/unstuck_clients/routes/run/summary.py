"""What came of a run, for the person who was not watching."""

import re
import shlex
from collections import Counter
from typing import Literal

from msgspec import Struct

from unstuck.for_clients import spoken
from unstuck_protocol import Corrected, Deliberate, Event, GaveUp, Reorient, Round

from ...printable import printable
from .outcome import Outcome

_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_NOT_A_NAME = re.compile(r"[^\w-]")
Ending = Literal["finished", "failed", "gave-up", "stopped", "interrupted"]


class Summary(Struct, tag_field="type", tag="outcome", kw_only=True):
    """`tokens` is None if none were reported, and `saw_calls` false for output that was read as text."""

    outcome: Ending
    exit_status: int
    kind: str | None
    reason: str | None
    duration_s: float
    steps: int
    tokens: int | None
    saw_calls: bool
    corrections: int
    answers: int
    retries: int
    rounds: int
    checkpoints: int
    resume: list[str] | None

    @property
    def headline(self) -> str:
        ending = self.outcome.replace("-", " ").capitalize()
        tokens = "tokens not reported" if self.tokens is None else _counted(self.tokens, "token")
        cost = f"{spoken(self.duration_s)}, {_counted(self.steps, 'step')}, {tokens}"
        return f"{ending}, with exit status {self.exit_status}: {cost}."

    @property
    def actions(self) -> str:
        counts = {
            "round": self.rounds,
            "correction": self.corrections,
            "deliberate repeat": self.answers,
            "retry": self.retries,
            "checkpoint": self.checkpoints,
        }
        done = (
            ", ".join(_counted(it, name) for name, it in counts.items() if it) or "No corrections or retries"
        )
        return f"{done}." + ("" if self.saw_calls else " The output showed no tool calls to check.")

    def lines(self) -> list[str]:
        resume = [f"To resume: {shlex.join(self.resume)}"] if self.resume else []
        return [f"{self.headline} {self.actions}", *resume]

    def markdown(self) -> str:
        title = "unstuck stopped the agent" if self.outcome == "stopped" else "unstuck run"
        cause = (
            [f"`{_NOT_A_NAME.sub('', self.kind)}`: {_escaped(self.reason)}"]
            if self.kind and self.reason
            else []
        )
        resume = ["To resume:", f"    {printable(shlex.join(self.resume))}"] if self.resume else []
        return "\n\n".join([f"\n### {title}", *cause, f"{self.headline} {self.actions}", *resume]) + "\n"


class Tally:
    def __init__(self) -> None:
        self._told: Counter[type[Event]] = Counter()
        self._gave_up: GaveUp | None = None

    def add(self, event: Event) -> None:
        self._told[type(event)] += 1
        if isinstance(event, GaveUp | Round):
            self._gave_up = event if isinstance(event, GaveUp) else None

    def summary(
        self,
        outcome: Outcome,
        *,
        duration_s: float,
        steps: int,
        tokens: int,
        retries: int,
        saw_calls: bool,
        resume: list[str] | None,
    ) -> Summary:
        ending, kind, reason = self._ending(outcome)
        return Summary(
            outcome=ending,
            exit_status=outcome.status,
            kind=kind,
            reason=reason,
            duration_s=round(duration_s, 3),
            steps=steps,
            tokens=tokens or None,
            saw_calls=saw_calls,
            corrections=self._told[Corrected],
            answers=self._told[Deliberate],
            retries=retries,
            rounds=self._told[Round],
            checkpoints=self._told[Reorient],
            resume=resume if ending in ("stopped", "gave-up", "interrupted") else None,
        )

    def _ending(self, outcome: Outcome) -> tuple[Ending, str | None, str | None]:
        if outcome.stop:
            return "stopped", outcome.stop.kind, outcome.stop.summary
        if outcome.signalled:
            return "interrupted", None, None
        if self._gave_up:
            return "gave-up", self._gave_up.error_class, self._gave_up.reason
        return "failed" if outcome.status else "finished", None, None


def _counted(number: int, name: str) -> str:
    return f"1 {name}" if number == 1 else f"{number:,} {re.sub('y$', 'ie', name)}s"


def _escaped(text: str) -> str:
    return _ASCII_PUNCTUATION.sub(r"\\\g<0>", printable(text))
