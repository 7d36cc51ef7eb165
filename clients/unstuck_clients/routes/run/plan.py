"""What the user asked for."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...formats.streams import Translator
from ...hosts.command_line import fill, read_host_command, reopening

# The id comes from the command's output, and goes onto a command line.
_CONVERSATION = re.compile(r"\w[\w.:-]{0,199}", re.ASCII)


@dataclass(frozen=True)
class Plan:
    argv: Sequence[str]
    resume_with: Sequence[str] | None = None
    restart: bool = False
    every_s: float | None = None
    max_time_s: float = math.inf
    max_steps: float = math.inf
    idle_timeout_s: float = math.inf
    max_tokens: float = math.inf
    # The conversation's id, until the stream tells it.
    conversation: str | None = None

    @property
    def prompt(self) -> str | None:
        command = read_host_command(self.argv, None)
        return command.prompt if command else None

    @property
    def forgets_unanswered(self) -> bool:
        command = read_host_command(self.argv, None)
        return command is not None and command.syntax.forgets_unanswered

    @property
    def may_start_over(self) -> bool:
        return self.restart or self.every_s is not None or self.forgets_unanswered

    def resume(self, stream: Translator | None, message: str) -> list[str] | None:
        """The command that carries the conversation on with `message`, if there is one."""
        found = _CONVERSATION.fullmatch(stream.conversation or self.conversation or "") if stream else None
        if self.resume_with:
            lacks_id = not found and any("{session}" in word for word in self.resume_with)
            return None if lacks_id else fill(self.resume_with, found[0] if found else "", message)
        if stream and found and (command := read_host_command(self.argv, stream.format)):
            return command.resume(found[0], message)
        return None

    def reopening(self, host: str | None, conversation: str | None) -> list[str] | None:
        """For a person. It leaves out the flags and variables as typed, which may hold a key."""
        found = conversation if _CONVERSATION.fullmatch(conversation or "") else None
        if host and found and (command := reopening(self.argv, host, found)):
            return command
        if self.resume_with and (found or not any("{session}" in word for word in self.resume_with)):
            return fill(self.resume_with, found or "", "YOUR INSTRUCTION")
        return None
