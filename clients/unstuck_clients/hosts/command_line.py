"""Finds a host on a command line, and rewrites that line to resume a conversation."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from ..launch import SUPERVISED
from . import each

# A path or a package, with or without a version: `/usr/bin/agent`, `@maker/agent@latest`.
_PROGRAM = re.compile(r"(?:\S*/)?([\w-]+)(?:\.\w+)?(?:@[^\s/]+)?")
_SHELL_FLAG = re.compile(r"-[a-z]*c")
_DIVERTS_OUTPUT = re.compile(r"[|`]|\$\(|(?<!2)>")


@dataclass(frozen=True)
class Syntax:
    """As much of a host's command line as it takes to tell the prompt from the flags."""

    names: Sequence[str]
    # Any one of these makes it print its JSON stream.
    streams: Sequence[str]
    resume: Sequence[str]
    # Flags with no value. Any other takes the next word, unless that is a flag, or many if it is in `lists`.
    switches: Sequence[str]
    # These chose the conversation, or were part of the first prompt.
    dropped: Sequence[str]
    # With these the conversation is not saved, lives in another folder, or is driven by another program.
    unresumable: Sequence[str]
    lists: Sequence[str] = ()
    prompt_flags: Sequence[str] = ()
    subcommands: Sequence[str] = ()
    # It saves no conversation until the model has answered.
    forgets_unanswered: bool = False
    # Where it hands its hooks only the variables that start with this.
    variable_prefix: str = ""


flags = str.split


def _syntaxes() -> dict[str, Syntax]:
    return {name: module.SYNTAX for name, module in each("command_line").items()}


def supervised() -> dict[str, str]:
    """The variables that reach our hooks and extensions inside any host."""
    return {syntax.variable_prefix + SUPERVISED: "1" for syntax in _syntaxes().values()}


@dataclass(frozen=True)
class HostCommand:
    syntax: Syntax
    # The wrapper, the program, and those of the user's flags that still apply.
    kept: tuple[str, ...]
    prompt: str | None

    def resume(self, conversation: str, message: str) -> list[str]:
        # Hosts take a leading dash for a flag, `@` for a file and `/` for a command.
        message = f" {message}" if message.startswith(("-", "@", "/")) else message
        return [*self.kept, *fill(self.syntax.resume, conversation, message)]


def fill(template: Sequence[str], conversation: str, message: str) -> list[str]:
    """A value stays within its word, whatever it holds."""
    values = {"{session}": conversation, "{message}": message.replace("\0", "")}
    return [re.sub(r"\{session\}|\{message\}", lambda found: values[found[0]], word) for word in template]


def prints_host_stream(argv: Sequence[str]) -> bool:
    """Whether the command line shows that a host's JSON stream will reach us."""
    words = list(argv)
    for flag, script in pairwise(argv):
        if _SHELL_FLAG.fullmatch(flag) and not _DIVERTS_OUTPUT.search(script):
            with suppress(ValueError):
                words += shlex.split(script)
    return any(_named_at(words, syntax) is not None for syntax in _syntaxes().values())


def read_host_command(argv: Sequence[str], stream_format: str | None) -> HostCommand | None:
    """None if the line cannot be rewritten safely. With no format yet, only a named host is found."""
    if stream_format is None:
        named = (name for name, syntax in _syntaxes().items() if _named_at(argv, syntax) is not None)
        stream_format = next(named, "")
    syntax = _syntaxes().get(stream_format)
    if syntax is None or _stream_flag_at(argv, syntax) is None:
        return None
    program = _named_at(argv, syntax)
    start = _arguments_start(argv, syntax, program)
    if start is None:
        return None
    kept, prompts = list(argv[:start]), []
    for flag, words in _arguments(argv[start:], syntax):
        if flag in syntax.unresumable or " ".join(words).replace("=", " ") in syntax.unresumable:
            return None
        if flag is None:
            prompts += words
        elif flag in syntax.prompt_flags:
            prompts += words[1:] or [words[0].partition("=")[2]]
        elif flag not in syntax.dropped:
            kept += words
    # A wrapper of another name evidently hands its arguments on, but a second word could be its own.
    if program is None and len(prompts) != 1:
        return None
    return HostCommand(syntax, tuple(kept), prompts[0] if len(prompts) == 1 and prompts != ["-"] else None)


def _stream_flag_at(argv: Sequence[str], syntax: Syntax) -> int | None:
    for index, word in enumerate(argv):
        if word.replace("=", " ") in syntax.streams or " ".join(argv[index : index + 2]) in syntax.streams:
            return index
    return None


def _named_at(argv: Sequence[str], syntax: Syntax) -> int | None:
    """Where the program is named. A wrapper may name it twice, and a flag's value may spell it again."""
    found = None
    for index, word in enumerate(argv[: _stream_flag_at(argv, syntax) or 0]):
        name = _PROGRAM.fullmatch(word)
        if name and name[1] in syntax.names:
            before = argv[index - 1]
            if found is None or before == "--" or not before.startswith("-"):
                found = index
    return found


def _arguments_start(argv: Sequence[str], syntax: Syntax, program: int | None) -> int | None:
    if syntax.subcommands:
        after = range((program or 0) + 1, len(argv))
        return next((index + 1 for index in after if argv[index] in syntax.subcommands), None)
    if program is not None:
        return program + 1
    return next(index for index, word in enumerate(argv) if word.startswith("-"))


def _arguments(words: Sequence[str], syntax: Syntax) -> Iterator[tuple[str | None, list[str]]]:
    """Each flag with all its words, and each other word under None."""
    index = 0
    while index < len(words):
        word, end = words[index], index + 1
        if word == "--":
            yield None, list(words[end:])
            return
        flag, equals, _ = word.partition("=")
        if _is_flag(word) and not equals and flag not in syntax.switches:
            limit = len(words) if flag in syntax.lists else min(end + 1, len(words))
            while end < limit and not _is_flag(words[end]):
                end += 1
        yield flag if _is_flag(word) else None, list(words[index:end])
        index = end


def _is_flag(word: str) -> bool:
    return re.match(r"--?[A-Za-z]|--$", word) is not None
