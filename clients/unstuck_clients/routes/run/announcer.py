"""Tells the person, the events file and GitHub Actions what happens."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from unstuck_protocol import Stopped
from unstuck_protocol.envelope import encode
from unstuck_protocol.events import Detection, Event

from ...printable import printable
from ..event_text import describe_event

_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


class Announcer:
    def __init__(
        self, write_line: Callable[[str], None], events: BinaryIO | None, environment: Mapping[str, str]
    ) -> None:
        self._write_line = write_line
        self._events = events
        self._environment = environment

    def say(self, text: str) -> None:
        self._write_line(f"unstuck: {printable(text)}")

    def tell(self, event: Event) -> None:
        self._record(event)
        if isinstance(event, Stopped) and self._environment.get("GITHUB_ACTIONS") == "true":
            self._tell_github(event.detection)
        if text := describe_event(event):
            self.say(text)

    def _record(self, event: Event) -> None:
        try:
            if self._events:
                self._events.write(encode(event) + b"\n")
        except OSError as error:
            self._events = None
            self.say(f"No more events are written: {error.strerror}.")

    def _tell_github(self, detection: Detection) -> None:
        reason = printable(detection.summary)
        self._write_line(
            f"::error title=unstuck stopped the agent ({detection.kind})::{reason.replace('%', '%25')}"
        )
        if summary := self._environment.get("GITHUB_STEP_SUMMARY"):
            escaped = _ASCII_PUNCTUATION.sub(r"\\\g<0>", reason)
            try:
                with Path(summary).open("a", encoding="utf-8") as file:
                    file.write(f"\n### unstuck stopped the agent\n\n`{detection.kind}`: {escaped}\n")
            except OSError as error:
                self.say(f"The step summary was not written: {error.strerror}.")
