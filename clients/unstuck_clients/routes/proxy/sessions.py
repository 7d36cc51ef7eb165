"""Opens each conversation's session, with the settings of the folder that the proxy was started in."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unstuck import Event
from unstuck.for_clients import load_config, save_allowed
from unstuck_protocol import Allowed

from ...journal import RecordedSession, Whereabouts


class Sessions:
    def __init__(self, folder: Path, flags: Mapping[str, Any]) -> None:
        self._folder, self._flags = folder, flags
        self.config = load_config(folder, flags)

    def open(self) -> RecordedSession:
        name = os.urandom(4).hex()
        session = RecordedSession(f"proxy:{name}", self.config)
        session.whereabouts = Whereabouts("proxy", name, str(self._folder))
        return session

    def save(self, events: list[Event]) -> list[Event]:
        """Carries out an `allow --save` among the events, which then holds for each new conversation."""
        if any(isinstance(event, Allowed) and event.save for event in events):
            events = save_allowed(events, self._folder)
            self.config = load_config(self._folder, self._flags)
        return events
