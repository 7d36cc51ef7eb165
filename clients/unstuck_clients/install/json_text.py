"""Edits a JSON file's text in place, so that its layout and its comments stay as the person wrote them."""

import json
import re
from typing import Any, NamedTuple

from unstuck import InvalidInput

JsonPath = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_decode_at = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int


class JsonText:
    def __init__(self, text: str, *, allow_comments: bool) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        if not allow_comments and _comments(text):
            raise InvalidInput("it has comments, which this host does not allow")
        if not _without_comments(text).strip():
            text = (text.rstrip() + self._newline).lstrip() + "{}" + self._newline
        self._read(text)
        if not isinstance(self.data, dict):
            raise InvalidInput("it does not hold a JSON object")
        members, _ = self._members(())
        first = next(iter(members.values()), None)
        self._unit = "  " if first is None else self._indent_at(first.start)

    def _read(self, text: str) -> None:
        self.text, self._bare = text, _without_comments(text)
        try:
            self.data: Any = json.loads(self._bare)
        except json.JSONDecodeError as error:
            raise InvalidInput(f"it is not JSON (line {error.lineno}: {error.msg})") from None
        except (RecursionError, ValueError):
            raise InvalidInput("it is nested too deeply, or a number is too long") from None

    def get(self, path: JsonPath) -> Any:
        value = self.data
        for step in path:
            value = value[step]
        return value

    def replace(self, path: JsonPath, value: str) -> None:
        member = self._members(path[:-1])[0][path[-1]]
        self._read(self.text[: member.value_start] + _dump(value, None) + self.text[member.end :])

    def append(self, path: JsonPath, value: object, key: str | None = None) -> None:
        """Adds to the end of an array or, with `key`, of an object."""
        members, close = self._members(path)
        text, label = self.text, "" if key is None else f"{_dump(key, None)}: "
        last = next(reversed(members.values()), None)
        if last and "\n" not in text[last.end : close]:
            self._read(f"{text[: last.end]}, {label}{_dump(value, None)}{text[last.end :]}")
            return
        outer = self._indent_at(close)
        line = self._newline + (self._indent_at(last.start) if last else outer + self._unit)
        item = line + label + _dump(value, self._unit).replace("\n", line)
        end = len(text[:close].rstrip())
        if last:
            self._read(f"{text[: last.end]},{text[last.end : end]}{item}{text[end:]}")
        else:
            self._read(text[:end] + item + self._newline + outer + text[close:])

    def remove(self, path: JsonPath) -> None:
        members, close = self._members(path[:-1])
        member, text = members[path[-1]], self.text
        start, end = member.start, member.end
        if (comma := self._bare.find(",", end, close)) >= 0:
            end = len(text) - len(text[comma + 1 :].lstrip())
        else:
            start = len(self._bare[:start].rstrip().removesuffix(","))
        line = self._newline + self._indent_at(member.start)
        comments = _comments(text[start:end])
        head, tail = text[:start], text[end:]
        if comma >= 0:
            self._read(head + "".join(comment + line for comment in comments) + tail)
        elif comments:
            gap = "" if tail.startswith(self._newline) else line
            self._read(f"{head} {line.join(comments)}{gap}{tail}")
        else:
            emptied = len(members) == 1 and not text[end:close].strip()
            self._read(head + (text[close:] if emptied else tail))

    def _members(self, path: JsonPath) -> tuple[dict[str | int, _Member], int]:
        """The members of the container at `path`, and where it closes."""
        bare = self._bare
        opening = self._members(path[:-1])[0][path[-1]].value_start if path else bare.index("{")
        members: dict[str | int, _Member] = {}
        at = self._skip(opening + 1)
        while bare[at] not in "]}":
            start, key = at, len(members)
            if bare[opening] == "{":
                key, at = _decode_at(bare, at)
                at = self._skip(at)
            if key in members:
                raise InvalidInput(f"it has the key {key!a} twice")
            members[key] = _Member(start, at, _decode_at(bare, at)[1])
            at = self._skip(members[key].end)
        return members, at

    def _skip(self, at: int) -> int:
        return _GAP.match(self._bare, at).end()  # type: ignore[union-attr]

    def _indent_at(self, at: int) -> str:
        return _INDENT.match(self.text, self.text.rfind("\n", 0, at) + 1)[0]  # type: ignore[index]


def _dump(value: object, indent: str | None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)


def _comments(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def _without_comments(text: str) -> str:
    """Every other character keeps its place."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"\S", " ", found[1]) if found[1] else found[0], text)
