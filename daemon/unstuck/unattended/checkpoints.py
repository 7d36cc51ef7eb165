"""Asks the agent now and then to look up from its work, and keeps its last answer."""

from collections.abc import Sequence

from msgspec import structs

from unstuck_protocol.requests import CheckpointFields, CheckpointStatus

from ..refusal import InvalidInput
from ..session.messages import MARKER

MAX_FIELD_CHARS = 50_000
_DISPLAY_CHARS = 160

_QUESTIONS = """Step back for a moment before your next action.
- At what level are you working (the goal, the design, or a detail), and within what scope?
- Did your recent work reduce the main uncertainty?
- Is momentum, or a stale assumption, steering you?
- Would another hypothesis, or another source, settle things faster?"""
_FORMAT = """Then record a checkpoint {how}, and carry on with the task. Each field is one line.
Level: the level that you are working at
Scope: what is in play, and what is not
State: what is verified, and what is still uncertain
Next: the next action, and what it will settle"""


class Checkpoints:
    def __init__(self) -> None:
        self._last: CheckpointFields | None = None
        self.restart()

    def restart(self) -> None:
        """The person spoke, which re-orients the agent by itself."""
        self._decisions = 0
        self._prompts = 0
        self._prompted_at = 0
        self._recorded_at: int | None = None

    def count_decision(self) -> None:
        self._decisions += 1

    def take_due(self, intervals: Sequence[int]) -> bool:
        if self._decisions < self._next_at(intervals):
            return False
        self._prompts += 1
        self._prompted_at = self._decisions
        return True

    def record(self, fields: CheckpointFields) -> CheckpointFields:
        self._last = CheckpointFields(
            *(_checked(name, text) for name, text in structs.asdict(fields).items())
        )
        self._recorded_at = self._decisions
        return self._last

    def status(self, intervals: Sequence[int], *, enabled: bool) -> CheckpointStatus:
        display = f"Decisions: {self._decisions}/{self._next_at(intervals)}"
        if self._last is None:
            return CheckpointStatus(enabled, display, [], None)
        when = "from an earlier prompt" if self._recorded_at is None else f"at decision {self._recorded_at}"
        lines = [f"{name.title()}: {_shown(text)}" for name, text in structs.asdict(self._last).items()]
        return CheckpointStatus(enabled, f"{display} · Checkpoint {when}", lines, self._last)

    def _next_at(self, intervals: Sequence[int]) -> int:
        return self._prompted_at + intervals[min(self._prompts, len(intervals) - 1)]


def reorient_message(questions: str | None, *, has_tool: bool) -> str:
    how = "with the checkpoint tool" if has_tool else "in your reply"
    return f"{MARKER} {questions or _QUESTIONS}\n\n{_FORMAT.format(how=how)}"


def _checked(name: str, text: str) -> str:
    text = text.strip()
    if not text:
        raise InvalidInput(f"{name} must not be empty")
    if len(text) > MAX_FIELD_CHARS:
        raise InvalidInput(f"{name} must be at most {MAX_FIELD_CHARS:,} characters")
    if len(text.splitlines()) > 1:
        raise InvalidInput(f"{name} must be on one line")
    return text


def _shown(text: str) -> str:
    cut = text if len(text) <= _DISPLAY_CHARS else text[: _DISPLAY_CHARS - 1] + "…"
    # Hosts print these lines in a terminal.
    return "".join(" " if char < " " or "\x7f" <= char <= "\x9f" else char for char in cut)
