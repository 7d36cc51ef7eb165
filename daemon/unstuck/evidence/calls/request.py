"""Reads a tool's name and arguments. Hosts name both differently, so names are only hints to a role."""

import json
import re
from array import array
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from zlib import crc32

import msgspec

from ..seen import to_bytes, without_digits
from ..words import programs, tools, vocabulary
from .call import CallSummary, Intent, Pattern, Role
from .shell import read_command, without_options

_MAX_LEAVES = 200
_SCANNED_CHARS = 1500
_NAME_CHARS = 40

_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_IN_NAME = re.compile(r"[^\w.:/-]+")
_WORD = re.compile(r"\w+")


_ROLES = [(Role[role], vocabulary(verbs)) for role, verbs in tools.ROLE_VERBS.items()]
_ENCODER = msgspec.json.Encoder(enc_hook=repr, order="sorted")

Fields = dict[str, object]


def call_key(name: str, args: object) -> int:
    """A hash of a call, the same in every process. The order of an object's keys does not matter."""
    return crc32(_spelled(name, args))


def _spelled(name: str, args: object) -> bytes:
    try:
        return to_bytes(name) + _ENCODER.encode(args)
    except (TypeError, ValueError, OverflowError, RecursionError):  # too deep, or no JSON at all
        return to_bytes(name + "\0".join(leaves(args)))


def read_request(name: str, args: object) -> tuple[CallSummary, list[bytes]]:
    """The request, and the words of its arguments, or none if they are too long to compare."""
    fields = _fields(args)
    verbs = _parts(name.rpartition("__")[2])
    command = _command(fields, verbs)
    if command is None:
        intent = _read_fields(verbs, fields)
    else:
        intent = read_command(command)
        if intent.role is Role.OTHER and tools.PAGE_IN_URL.search(command, 0, _SCANNED_CHARS):
            intent = intent._replace(
                role=Role.READ, place=tools.PAGE_IN_URL.sub("", command[:_SCANNED_CHARS])
            )
    labelled = command is not None or intent.role in (Role.DELEGATE, Role.IDLE)
    remarks = tools.REMARK_KEYS | tools.LABEL_KEYS if labelled else tools.REMARK_KEYS
    fields = {key: value for key, value in fields.items() if key not in remarks}
    spelled = _spelled(name, fields)
    text = _text(fields) if command is None else without_options(command)
    words = words_of(text) if len(text) < _SCANNED_CHARS else []
    request = CallSummary(
        tool=tool_name(name),
        role=intent.role,
        key=crc32(spelled),
        shape=without_digits(spelled),
        family=crc32(b" ".join([to_bytes(name), *words[: 0 if command is None else 2]])),
        is_script=command is not None and command.count("\n") > 2,
        place=crc32(to_bytes(intent.place)),
        has_place=bool(intent.place),
        place_name=_place_name(intent),
        pattern=_pattern(intent.pattern) if intent.role is Role.SEARCH else None,
        shell=command is not None,
        pauses=intent.pauses,
        polls=intent.polls,
        awaits=intent.awaits,
        hides_exit=intent.hides_exit,
        only_notes=intent.only_notes,
        times=command is not None and programs.TIMES.search(command, 0, _SCANNED_CHARS) is not None,
    )
    return request, words


def tool_name(name: str) -> str:
    return _NOT_IN_NAME.sub("_", name[:_NAME_CHARS]) or "a tool"


def command_of(name: str, args: object) -> str | None:
    return _command(_fields(args), _parts(name.rpartition("__")[2]))


def place_of(args: object) -> str:
    """The first file, folder or address that the arguments name."""
    places = (value for key, value in _fields(args).items() if _parts(key) & tools.PLACE_KEYS)
    return next(leaves(list(places)), "")


def words_of(text: str) -> list[bytes]:
    return to_bytes(" ".join(_WORD.findall(text[:_SCANNED_CHARS].lower()))).split()


def _fields(args: object) -> Fields:
    if isinstance(args, str) and args.startswith("{"):  # as OpenAI's API hands them over
        try:
            args = json.loads(args)
        except (ValueError, RecursionError):
            return {"input": args}
    if not isinstance(args, dict) or len(args) > _MAX_LEAVES:
        return {"input": args}
    return {str(key): value for key, value in args.items()}


def leaves(value: object) -> Iterator[str]:
    stack = [value]
    for _ in range(_MAX_LEAVES * 50):
        if not stack:
            return
        item = stack.pop()
        if isinstance(item, dict | list | tuple):
            children = item.values() if isinstance(item, dict) else item
            stack += reversed(list(islice(children, _MAX_LEAVES)))
        elif item is not None:
            yield str(item)


def _text(value: object) -> str:
    return " ".join(leaf[:_SCANNED_CHARS] for leaf in islice(leaves(value), _MAX_LEAVES))


def _parts(name: str) -> frozenset[str]:
    return _split_name(name[:100])


@lru_cache(256)
def _split_name(name: str) -> frozenset[str]:
    return frozenset(part.lower() for part in _NAME_PART.findall(name))


def _command(fields: Fields, verbs: frozenset[str]) -> str | None:
    """The command line or code that the call runs, if it runs any."""
    runs = verbs & tools.SHELLS
    for key in (*tools.COMMAND_KEYS, "input", "query") if runs else tools.COMMAND_KEYS[:2]:
        value = fields.get(key)
        if isinstance(value, list) and value:
            return _text(value[2:] if value[1:2] in (["-c"], ["-lc"]) else value)
        if isinstance(value, str) and (runs or "path" not in fields):
            return value
    if runs and isinstance(commands := fields.get("commands"), list) and not commands:
        return ""
    code = fields.get("code")
    return code if isinstance(code, str) and verbs & tools.INTERPRETERS else None


def _read_fields(verbs: frozenset[str], fields: Fields) -> Intent:
    keys = {key: _parts(key) for key in fields}
    hints = {part for parts in keys.values() for part in parts}
    actions = _parts(" ".join(_text(fields[key]) for key in tools.VERB_KEYS if key in fields))
    role = _role(actions) or _role(verbs) or Role.OTHER
    pattern = next((_text(fields[key]) for key in tools.PATTERN_KEYS if key in fields), "")
    unpaged = [key for key in fields if not keys[key] & tools.PAGE_KEYS and key not in tools.REMARK_KEYS]
    place = _text([fields[key] for key in unpaged if keys[key] & tools.PLACE_KEYS or key == "input"])
    paged = bool(hints & {"page", "cursor", "offset"} or tools.PAGE_IN_URL.search(place))
    if role is Role.READ and place.lower().endswith(tools.PICTURES):
        role = Role.MOVE
    elif role in (Role.WRITE, Role.OTHER) and _changes_nothing(fields):
        role = Role.IDLE
    elif role is Role.OTHER and hints & tools.CONTENT_KEYS:
        role = Role.WRITE
    elif role is Role.OTHER and (hints & tools.BRIEF_KEYS or "task" in fields):
        role = Role.DELEGATE
    elif role is Role.SEARCH and pattern and not hints & {"page", "cursor"}:
        others = [fields[key] for key in unpaged if key not in tools.PATTERN_KEYS]
        # A flag or a count names no place.
        place = _text([value for value in others if not isinstance(value, int | float)])
    elif role is Role.READ or (paged and role in (Role.LOOK, Role.SEARCH, Role.OTHER)):
        role, place = Role.READ, tools.PAGE_IN_URL.sub("", place or _text([fields[key] for key in unpaged]))
    elif role is Role.SEARCH:
        role = Role.LOOK
    verbs |= actions
    wait_fields = [fields[key] for key in fields if keys[key] & tools.WAIT_KEYS]
    polls = bool(verbs & tools.POLL_VERBS or wait_fields)
    if role in (Role.LOOK, Role.OTHER) and "git" not in verbs:  # a working tree does not move by itself
        polls |= bool(verbs & tools.STATUS_WORDS or programs.STATUS_PATH.search(place))
    polls |= role is Role.READ and place.endswith(tools.JOB_OUTPUTS)
    pauses = bool(verbs & tools.PAUSE_VERBS)
    awaits = any(wait_fields) or (pauses and bool(verbs & tools.WORKERS or hints & {"id", "ids"}))
    return Intent(role, place, pattern, pauses, polls, awaits, only_notes=bool(hints & tools.PLAN_KEYS))


def _changes_nothing(fields: Fields) -> bool:
    """Is this an edit, or a list of edits, whose new text is its old text?"""
    edits = fields.get("edits")
    if not isinstance(edits, list) or not 0 < len(edits) <= _MAX_LEAVES:
        edits = [fields]
    return all(isinstance(edit, dict) and _same_old_and_new(_fields(edit)) for edit in edits)


def _same_old_and_new(edit: Fields) -> bool:
    pairs = [(edit[key], edit.get(f"new{key[3:]}")) for key in edit if key.startswith("old")]
    return bool(pairs) and all(old == new for old, new in pairs)


def _role(verbs: frozenset[str]) -> Role | None:
    return next((role for role, known in _ROLES if verbs & known), None)


def _place_name(intent: Intent) -> int:
    if intent.role not in (Role.SEARCH, Role.WRITE):
        return 0
    place = intent.place.rpartition(".")[0] if intent.role is Role.WRITE else intent.place
    return crc32(b"".join(words_of(place[-200:])[-1:]))


def _pattern(pattern: str) -> Pattern:
    branches = [b"".join(words_of(branch)).replace(b"_", b"") for branch in pattern[:100].split("|")]
    triples = {crc32(branch[i : i + 3]) for branch in branches for i in range(len(branch) - 2)}
    return Pattern(hash(pattern), array("I", sorted(triples)), min(map(len, branches)))
