"""Names a call for a person, and for `may_repeat`. Secrets travel as values, so none of those is used."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .request import command_of, leaves, place_of, tool_name

_READ_CHARS = 1500
_LABEL_CHARS = 48
_PATTERN_WORDS = 24
_SEARCHED_CHARS = 64 * 1024
_SEARCHED_VALUES = 16
_TOKEN = re.compile(
    r"""(?<!\S)#[^\n]*|<<.*|[|;&\n]+"""
    r"""|(?:"(?:\\.|[^"\\])*"?|'[^']*'?|`[^`]*`?|\$?\([^)]*\)?|\\.|[<>]&|[^\s|;&])+""",
    re.DOTALL,
)
_CONTINUED_LINE = re.compile(r"\\\r?\n")
_IN_A_SHELL = re.compile(r"""(?:\S{0,80}/)?[a-z]{0,2}sh -l?c (["']?)(.*)\1""", re.DOTALL)
_FILE = re.compile(r"[\w./-]{1,200}/[\w-]{1,80}\.[a-z]{1,4}")
_OPTION = re.compile(r"--[a-z][a-z-]{0,30}(?==|$)|-[a-zA-Z]$")
_PLAIN = re.compile(r"[\w./~+][\w./\\:+-]*")
_HOST = re.compile(r"[\"']?(?:[a-z]+://)(?:[^/\s]*@)?([\w.-]+(?::\d+)?)(?=[/?#\"']|$)")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (\S+)$", re.MULTILINE)
_LIKE_A_KEY = re.compile(r"(?=[a-zA-Z]*\d)[a-zA-Z\d]{16}|[a-zA-Z\d]{32}")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")


class CallLabel(NamedTuple):
    text: str
    pattern: str


class _Word(NamedTuple):
    text: str
    start: int
    end: int
    shown: bool


def searched_texts(name: str, args: object) -> list[str]:
    """The whole call on one line, then its parts, so that a pattern can be anchored to any of them."""
    values = [" ".join(leaf[:_SEARCHED_CHARS].split()) for leaf in islice(leaves(args), 200)]
    command = " ".join(_command(name, args)[:_SEARCHED_CHARS].split())
    return [" ".join([name, *values]), name, *filter(None, [command]), *values[:_SEARCHED_VALUES]]


def label_call(name: str, args: object) -> CallLabel:
    tool = tool_name(name)
    command = _command(name, args)
    words = list(islice(_words(command[:_READ_CHARS]), _PATTERN_WORDS))
    if shown := _tidied([it.text for it in words if it.shown]):
        return CallLabel(_shortened(shown), _pattern(command, words))
    named = _escaped(name[:200])
    if command:  # nothing in it is safe to show, so there is nothing to tell it by
        return CallLabel(tool, "")
    place = place_of(args)[:_READ_CHARS] or _patched_file(args)
    if not (place := host[1] if (host := _HOST.match(place)) else place if _is_plain(place) else ""):
        return CallLabel(tool, f"^{named}$")
    room = max(_LABEL_CHARS - len(tool), _LABEL_CHARS // 2)
    short = place if len(place) <= room else f"…{place[1 - room :]}"
    return CallLabel(f"{tool} {short}", f"^{named} .*{_escaped(place)}")


def _command(name: str, args: object) -> str:
    """Without the shell that some hosts wrap round it, which would name every command alike."""
    command = (command_of(name, args) or "").strip()
    wrapped = _IN_A_SHELL.fullmatch(command)
    return wrapped[2].strip() if wrapped else command


def _patched_file(args: object) -> str:
    found = _PATCHED_FILE.search(next(leaves(args), "")[:_READ_CHARS])
    return found[1] if found else ""


def _words(command: str) -> Iterator[_Word]:
    """A word that follows an option may be its value."""
    may_be_a_value = False
    for token in _TOKEN.finditer(_CONTINUED_LINE.sub(lambda it: " " * len(it[0]), command)):
        text, start = token[0], token.start()
        if text[0] in "|;&\n":
            if operator := text.strip():
                yield _Word(operator, start, start + len(operator), True)
        elif option := _OPTION.match(text):
            yield _Word(option[0], start, start + option.end(), False)
        elif may_be_a_value:
            if _FILE.fullmatch(text) and _is_plain(text):  # without it a pattern would allow too much
                yield _Word(text, start, token.end(), False)
        elif host := _HOST.match(text):
            yield _Word(host[1], start + host.start(1), start + host.end(1), True)
        elif _is_plain(text):
            yield _Word(text, start, token.end(), True)
        may_be_a_value = (text[0] == "-" and "=" not in text and text != "--") or text[-1] in "=:"


def _is_plain(word: str) -> bool:
    return bool(_PLAIN.fullmatch(word)) and not _LIKE_A_KEY.search(word)


def _tidied(words: list[str]) -> str:
    """Leaves out a leading change of folder, and operators with nothing on one side."""
    text = " ".join(words)
    return re.sub(r"^(?:cd|export)(?: [^\s&;]+)? (?:&&|;) (?=\S)", "", text).strip("|;& ")


def _shortened(text: str) -> str:
    return text if len(text) <= _LABEL_CHARS else f"{text[: _LABEL_CHARS - 1].rstrip()}…"


def _pattern(command: str, words: list[_Word]) -> str:
    pattern, end = "^", 0
    for word in words:
        gap, end = command[end : word.start], word.end
        pattern += (".*" if gap.strip() else " " if gap else "") + _escaped(word.text)
    return pattern + ("$" if end == len(command) else ".*")


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
