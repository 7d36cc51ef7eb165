"""Turns layers of plain values, and `key=value` words, into checked settings."""

import difflib
import shlex
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from unstuck_protocol import Settings

from ..refusal import InvalidInput
from .patterns import compile_pattern

_UNATTENDED = {
    "forgive_after_steps": 30,
    "retry_max_failures": 0,
    "retry_for_s": 7200.0,
    "wait_for_quota": True,
    "rounds_slow_down": True,
}
_FIELDS = {each.name: each for each in msgspec.structs.fields(Settings)}
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class NotifyCommand(NamedTuple):
    argv: tuple[str, ...]
    # Where it runs. A command from a settings file must not find a project's files by a relative name.
    folder: str | None


@dataclass(frozen=True)
class Config:
    """What lies beneath a session's own settings: checked values, and the text of a `reorient.md`."""

    values: Mapping[str, Any] = field(default_factory=dict)
    questions: str | None = None
    warnings: tuple[str, ...] = ()
    # The zone in which hosts print a time that names none.
    zone: tzinfo | None = None
    # What holds where no value is given, in place of the protocol's default.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    notify: NotifyCommand | None = None

    def under(self, other: "Config") -> "Config":
        values, questions = {**self.values, **other.values}, other.questions or self.questions
        defaults = {**self.defaults, **other.defaults}
        zone, notify = other.zone or self.zone, other.notify or self.notify
        return Config(values, questions, self.warnings + other.warnings, zone, defaults, notify)


def resolve_settings(*layers: Mapping[str, Any]) -> Settings:
    """Later layers win, and any of them wins over what `unattended` implies. Layers come checked."""
    values = {key: value for layer in layers for key, value in layer.items() if value is not None}
    return Settings(**(_UNATTENDED | values if values.get("unattended") else values))


def check_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values under their proper names and types. None, which means unset, stays."""
    named = {_proper_name(key): value for key, value in values.items()}
    if len(named) < len(values):
        raise InvalidInput("a setting is given twice, in different spellings")
    return {key: None if value is None else _checked(key, value) for key, value in named.items()}


def parse_assignments(words: Iterable[str]) -> dict[str, Any]:
    """Reads `key=value` words as a person types them. An empty value takes the setting back."""
    values = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not equals:
            raise InvalidInput(f"expected key=value, got {word[:80]!r}")
        name = _proper_name(key)
        kind = _type_of(name)
        takes_list = isinstance(kind, inspect.VarTupleType) or name == "notify_command"
        values[name] = (takes_list and _quoted_list(text)) or (_typed(text, kind) if text else None)
    return check_settings(values)


def spelled(key: str) -> str:
    return key[:80].strip().lower().replace("-", "_")


def is_setting(key: str) -> bool:
    return spelled(key) in _FIELDS


def describe_unknown(key: str) -> str:
    close = difflib.get_close_matches(spelled(key), _FIELDS, n=1)
    return f"unknown setting {key[:80]!r}" + "".join(f"; did you mean {name}?" for name in close)


def _proper_name(key: str) -> str:
    if not is_setting(key):
        raise InvalidInput(describe_unknown(key))
    return spelled(key)


def _type_of(name: str) -> inspect.Type:
    kind = inspect.type_info(_FIELDS[name].type)
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind


def _checked(name: str, value: object) -> object:
    kind = _type_of(name)
    try:
        checked = msgspec.convert(_folded(value, kind), _FIELDS[name].type)
        if name.endswith(("_pattern", "_patterns")) or name == "may_repeat":
            for pattern in [checked] if isinstance(checked, str) else checked:
                compile_pattern(pattern)
        if name == "notify_command" and isinstance(checked, str):
            checked = tuple(shlex.split(checked))
    except (msgspec.ValidationError, ValueError) as error:
        item = kind.item_type if isinstance(kind, inspect.VarTupleType) else kind
        choices = (
            f" (one of {', '.join(map(str, item.values))})" if isinstance(item, inspect.LiteralType) else ""
        )
        raise InvalidInput(f"invalid setting {name}: {str(error)[:200]}{choices}") from None
    return checked


def _folded(value: object, kind: inspect.Type) -> object:
    """Letter case does not matter in a choice."""
    if isinstance(kind, inspect.LiteralType) and isinstance(value, str):
        return value.strip().lower()
    if isinstance(kind, inspect.VarTupleType) and isinstance(value, list | tuple):
        return [_folded(item, kind.item_type) for item in value]
    return value


def _typed(text: str, kind: inspect.Type) -> object:
    """Text that does not fit its type stays text, for the check to refuse with the reason."""
    if isinstance(kind, inspect.StrType | inspect.LiteralType):
        return text
    if isinstance(kind, inspect.BoolType):
        return _SWITCHES.get(text.lower(), text)
    if isinstance(kind, inspect.VarTupleType):
        # A pattern may hold commas and brackets of its own.
        items = [text] if isinstance(kind.item_type, inspect.StrType) else text.strip("[]").split(",")
        return [_typed(item.strip(), kind.item_type) for item in items]
    try:
        return int(text) if isinstance(kind, inspect.IntType) else float(text)
    except ValueError:
        return text


def _quoted_list(text: str) -> list[str]:
    """As in a settings file. Taken for one pattern, `["a", "b"]` would match nearly anything."""
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        return []
    return value if isinstance(value, list) and all(isinstance(item, str) for item in value) else []
