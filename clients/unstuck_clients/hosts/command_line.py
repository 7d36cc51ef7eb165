"""Finds a host on a command line, and rewrites that line to resume a conversation."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from ..launch import SUPERVISED
from . import each, load, names
from .printer import Printer

# A path or a package, with or without a version: `/usr/bin/agent`, `@maker/agent@latest`.
_PROGRAM = re.compile(r"(?:\S*/)?([\w-]+)(?:\.\w+)?(?:@[^\s/]+)?")
# What may stand before a host's name if we are to add flags: an unknown wrapper may read the output itself.
_WRAPPER = re.compile(
    r"(?:\S*/)?(?:env|nice|nohup|time|timeout|stdbuf|node|npx|bunx|pnpm|dlx)|[-\d]\S*|\w+=.*", re.DOTALL
)
# Our own commands need the installed extension, which a stream would switch off.
_OWN_COMMAND = re.compile(r"/(?:loop|unstuck)\b")
_SHELL_FLAG = re.compile(r"-[a-z]*c")
_DIVERTS_OUTPUT = re.compile(r"[|`]|\$\(|(?<!2)>")


@dataclass(frozen=True)
class Syntax:
    """As much of a host's command line as it takes to tell the prompt from the flags."""

    names: Sequence[str]
    # Any one of these makes it print its JSON stream.
    streams: Sequence[str]
    resume: Sequence[str]
    # What a person types to open the conversation again.
    reopen: str
    # Flags with no value. Any other takes the next word, unless that is a flag, or many if it is in `lists`.
    switches: Sequence[str]
    # These chose the conversation, or were part of the first prompt.
    dropped: Sequence[str]
    # With these the conversation is not saved, lives in another folder, or is driven by another program.
    unresumable: Sequence[str]
    lists: Sequence[str] = ()
    prompt_flags: Sequence[str] = ()
    subcommands: Sequence[str] = ()
    # For a stream that tells its conversation's id only at the end: these give it. The first can set it.
    naming_flags: Sequence[str] = ()
    # It saves no conversation until the model has answered.
    forgets_unanswered: bool = False
    # Where it hands its hooks only the variables that start with this.
    variable_prefix: str = ""


flags = str.split


def _syntaxes() -> dict[str, Syntax]:
    return {name: module.SYNTAX for name, module in each("command_line").items()}


def for_any_host(name: str, value: str) -> dict[str, str]:
    """A variable in each spelling that it takes to reach our hooks and extensions inside a host."""
    return {syntax.variable_prefix + name: value for syntax in _syntaxes().values()}


def supervised() -> dict[str, str]:
    return for_any_host(SUPERVISED, "1")


def reopening(argv: Sequence[str], host: str, conversation: str) -> list[str] | None:
    syntax = _syntaxes().get(host)
    if syntax is None or set(syntax.unresumable) & set(_with_scripts(argv, diverted=True)):
        return None
    return fill(syntax.reopen.split(), conversation, "")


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


def streaming_host(argv: Sequence[str]) -> str | None:
    """The host whose JSON stream the command line shows to reach us."""
    words = _with_scripts(argv, diverted=False)
    return next((name for name, syntax in _syntaxes().items() if _named_at(words, syntax) is not None), None)


def prints_host_stream(argv: Sequence[str]) -> bool:
    return streaming_host(argv) is not None


def missing_stream_flag(argv: Sequence[str]) -> str | None:
    """The flag that would make a host on this command line print its stream."""
    words = _with_scripts(argv, diverted=True)
    for syntax in _syntaxes().values():
        if _first_named(words, syntax) is not None and _stream_flag_at(words, syntax) is None:
            return syntax.streams[0]
    return None


def with_stream(argv: Sequence[str]) -> tuple[list[str], Printer] | None:
    """For a headless host that would print no stream: a line that does, and what restores its output."""
    if any(map(_OWN_COMMAND.match, argv)):
        return None
    for host in names("plain"):
        syntax, plain = _syntaxes()[host], load(host, "plain")
        program = _first_named(argv, syntax)
        if program is None or not all(map(_WRAPPER.fullmatch, argv[:program])):
            continue
        start = _arguments_start(argv, syntax, program)
        if start is None or _stream_flag_at(argv, syntax) is not None:
            continue
        end = argv.index("--", start) if "--" in argv[start:] else len(argv)
        given = list(_arguments(argv[start:end], syntax))
        if printer := plain.printer({flag: words[-1].rpartition("=")[2] for flag, words in given if flag}):
            kept = [word for flag, words in given if flag not in plain.OUTPUT_FLAGS for word in words]
            return [*argv[:start], *printer.streams, *kept, *argv[end:]], printer
    return None


def with_conversation(argv: Sequence[str], new_id: str) -> tuple[list[str], str] | None:
    """For a host that tells the id too late for resuming: a line that gives one, and that id."""
    command = read_host_command(argv, None)
    if command is None or not command.syntax.naming_flags:
        return None
    for flag, words in _arguments(argv, command.syntax):
        if flag in command.syntax.naming_flags:
            return list(argv), words[-1].rpartition("=")[2]
    return [*argv, command.syntax.naming_flags[0], new_id], new_id


def _with_scripts(argv: Sequence[str], *, diverted: bool) -> list[str]:
    words = list(argv)
    for flag, script in pairwise(argv):
        if _SHELL_FLAG.fullmatch(flag) and (diverted or not _DIVERTS_OUTPUT.search(script)):
            with suppress(ValueError):
                words += shlex.split(script)
    return words


def _first_named(argv: Sequence[str], syntax: Syntax) -> int | None:
    programs = enumerate(map(_PROGRAM.fullmatch, argv))
    return next((index for index, name in programs if name and name[1] in syntax.names), None)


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
