"""Our entries in a hook host's settings."""

import json
import shlex
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from unstuck import InvalidInput

from . import hook_command
from .json_text import JsonPath, JsonText

_MISSING = "unstuck was moved or removed, so the agent is not guarded. Run `unstuck install {host}` again."
_NOT_ON_THE_PATH = "The hooks of this project do nothing until `unstuck` is installed and on the PATH."


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "FIX"]
    text: str


@dataclass(frozen=True)
class HookEntries:
    host: str
    # The event, and the matcher that narrows it. The first is the prompt's.
    events: Mapping[str, str | None]
    # Beside `type` and `command`.
    fields: Mapping[str, object]
    # What keeps the host from running hooks that work, given the file's settings and its path.
    obstacles: Callable[[dict[str, Any], Path], Iterator[Diagnosis]]
    allows_comments: bool = False
    # Events that the first release did not hook. Entries without them still guard.
    added_later: Collection[str] = ()
    # Events at which the host shows the person nothing but a failure.
    failing_on_purpose: Collection[str] = ()
    # Where an event's entry has other values.
    fields_at: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    # The output that shows the person a text.
    notice: Callable[[str], object] = lambda text: {"systemMessage": text}
    # The file holds nothing else, unless the person has added to it.
    own_file: bool = False

    def command(self, event: str, *, project: bool) -> str:
        if event == next(iter(self.events)):
            text = _NOT_ON_THE_PATH if project else _MISSING.format(host=self.host)
            ending = hook_command.with_notice(json.dumps(self.notice(text)))
        else:
            loud = event in self.failing_on_purpose
            ending = hook_command.FAILING_ON_PURPOSE if loud else hook_command.QUIETLY
        return f"{shlex.join(hook_command.program_for(self.host, project=project))} {ending}"

    def added(self, text: str, *, project: bool) -> str:
        if sys.platform == "win32":
            raise InvalidInput("hooks need Unix sockets; use `unstuck run` or `unstuck acp` on Windows")
        document = self.parse(text)
        for path in reversed(list(self._ours(document))):
            command = self.command(str(path[1]), project=project)
            if path != next(each for each in self._ours(document) if each[:2] == path[:2]):
                _remove_with_emptied_parents(document, path)
            elif document.get(path)["command"] != command:
                document.replace((*path, "command"), command)
        if "hooks" not in document.data:
            document.append((), {}, "hooks")
        for event in self.missing_events(document):
            matcher = {"matcher": self.events[event]} if self.events[event] else {}
            command = self.command(event, project=project)
            fields = {**self.fields, **self.fields_at.get(event, {})}
            group = {**matcher, "hooks": [{"type": "command", "command": command, **fields}]}
            if event in document.data["hooks"]:
                document.append(("hooks", event), group)
            else:
                document.append(("hooks",), [group], event)
        return document.text

    def removed(self, text: str) -> str | None:
        """None: the file goes."""
        document = self.parse(text)
        ours = list(self._ours(document))
        for path in reversed(ours):
            _remove_with_emptied_parents(document, path)
        if not ours:
            return text
        return None if self.own_file and not document.data else document.text

    def parse(self, text: str) -> JsonText:
        document = JsonText(text, allow_comments=self.allows_comments)
        hooks = document.data.get("hooks", {})
        if not isinstance(hooks, dict):
            raise InvalidInput('"hooks" is not an object')
        for event in self.events:
            if not isinstance(hooks.get(event, []), list):
                raise InvalidInput(f'"hooks.{event}" is not a list')
        return document

    def programs(self, document: JsonText) -> set[tuple[str, ...]]:
        commands = (document.get(path)["command"] for path in self._ours(document))
        return {tuple(hook_command.program_in(command, self.host) or ()) for command in commands}

    def missing_events(self, document: JsonText) -> list[str]:
        present = {path[1] for path in self._ours(document)}
        return [event for event in self.events if event not in present]

    def _ours(self, document: JsonText) -> Iterator[JsonPath]:
        for event, groups in document.data.get("hooks", {}).items():
            for group_index, group in objects_in(groups):
                for index, hook in objects_in(group.get("hooks")):
                    if hook_command.program_in(hook.get("command"), self.host):
                        yield "hooks", event, group_index, "hooks", index


def objects_in(items: object) -> list[tuple[int, dict[str, object]]]:
    if not isinstance(items, list):
        return []
    return [(index, item) for index, item in enumerate(items) if isinstance(item, dict)]


def _remove_with_emptied_parents(document: JsonText, path: JsonPath) -> None:
    if len(document.get(path[:-1])) == 1:
        path = path[:-2]
        while len(path) > 1 and len(document.get(path[:-1])) == 1:
            path = path[:-1]
    document.remove(path)
