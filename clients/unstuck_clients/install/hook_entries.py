"""Our entries in a hook host's settings.

They are a stored format: whatever a release has written, every later release must recognise.
"""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple

from unstuck import InvalidInput

from ..launch import own_command
from .json_text import JsonPath, JsonText

# It makes a project's command line differ from the user's, which is how the two hooks tell each other apart.
_PROJECT_MARK = ["-X", "unstuck_project"]
_NEVER_FAIL = ["||", "true"]


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "FIX"]
    text: str


@dataclass(frozen=True)
class HookEntries:
    host: str
    # The event, and the matcher that narrows it.
    events: Mapping[str, str | None]
    # Beside `type` and `command`.
    fields: Mapping[str, object]
    # What keeps the host from running hooks that work, given the file's settings and its path.
    obstacles: Callable[[dict[str, Any], Path], Iterator[Diagnosis]]
    allows_comments: bool = False
    # Such a host would refuse every prompt and result once our Python is gone.
    failure_blocks: bool = False

    def command(self, *, project: bool) -> str:
        python, *rest = own_command("hook", self.host)
        command = shlex.join([python, *(_PROJECT_MARK if project else []), *rest])
        return " ".join([command, *_NEVER_FAIL]) if self.failure_blocks else command

    def added(self, text: str, *, project: bool) -> str:
        if sys.platform == "win32":
            raise InvalidInput("hooks need Unix sockets; use `unstuck run` or `unstuck acp` on Windows")
        document, command = self.parse(text), self.command(project=project)
        for path in reversed(list(self._ours(document))):
            if path != next(each for each in self._ours(document) if each[:2] == path[:2]):
                _remove_with_emptied_parents(document, path)
            elif document.get(path)["command"] != command:
                document.replace((*path, "command"), command)
        if "hooks" not in document.data:
            document.append((), {}, "hooks")
        for event in self.missing_events(document):
            matcher = {"matcher": self.events[event]} if self.events[event] else {}
            group = {**matcher, "hooks": [{"type": "command", "command": command, **self.fields}]}
            if event in document.data["hooks"]:
                document.append(("hooks", event), group)
            else:
                document.append(("hooks",), [group], event)
        return document.text

    def removed(self, text: str) -> str:
        document = self.parse(text)
        ours = list(self._ours(document))
        for path in reversed(ours):
            _remove_with_emptied_parents(document, path)
        return document.text if ours else text

    def parse(self, text: str) -> JsonText:
        document = JsonText(text, allow_comments=self.allows_comments)
        hooks = document.data.get("hooks", {})
        if not isinstance(hooks, dict):
            raise InvalidInput('"hooks" is not an object')
        for event in self.events:
            if not isinstance(hooks.get(event, []), list):
                raise InvalidInput(f'"hooks.{event}" is not a list')
        return document

    def commands(self, document: JsonText) -> set[str]:
        return {document.get(path)["command"] for path in self._ours(document)}

    def missing_events(self, document: JsonText) -> list[str]:
        present = {path[1] for path in self._ours(document)}
        return [event for event in self.events if event not in present]

    def _ours(self, document: JsonText) -> Iterator[JsonPath]:
        for event, groups in document.data.get("hooks", {}).items():
            for group_index, group in _objects(groups):
                for index, hook in _objects(group.get("hooks")):
                    if self._is_ours(hook.get("command")):
                        yield "hooks", event, group_index, "hooks", index

    def _is_ours(self, command: object) -> bool:
        """What we write, and a plain `unstuck hook HOST`. A script that wraps either is the person's."""
        try:
            program, *words = shlex.split(command) if isinstance(command, str) else []
        except ValueError:
            return False
        words = words[:-2] if words[-2:] == _NEVER_FAIL else words
        words = words[2:] if words[:2] == _PROJECT_MARK else words
        if PurePath(program).name == "unstuck":
            return words == ["hook", self.host]
        return words == ["-E", "-P", "-m", "unstuck_clients", "hook", self.host]


def _objects(items: object) -> list[tuple[int, dict[str, object]]]:
    if not isinstance(items, list):
        return []
    return [(index, item) for index, item in enumerate(items) if isinstance(item, dict)]


def _remove_with_emptied_parents(document: JsonText, path: JsonPath) -> None:
    if len(document.get(path[:-1])) == 1:
        path = path[:-2]
        while len(path) > 1 and len(document.get(path[:-1])) == 1:
            path = path[:-1]
    document.remove(path)
