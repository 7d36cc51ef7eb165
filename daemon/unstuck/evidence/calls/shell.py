"""What a shell command line is for, as far as its programs and operators tell."""

import re
from itertools import pairwise

from ..words import programs
from .call import Intent, Role

_SCANNED_CHARS = 1500
_TOKEN = re.compile(r"""#[^\n]*|\d?>[>&]?|<<|[|;&\n]+|(?:"[^"]*"|'[^']*'|\\.|[^\s|;&>"'])+""")
_OPTION = re.compile(r" --?[a-zA-Z][a-zA-Z-]*(?=[\s=]|$)")
_MOMENT = re.compile(r"(?:0?\.\d+|[01](?:\.0*)?)s?")


Stage = list[str]


def read_command(command: str) -> Intent:
    whole = len(command) < _SCANNED_CHARS
    command = command[:_SCANNED_CHARS]
    if programs.QUERY.match(command):
        return Intent(Role.LOOK)
    if whole and programs.PRINTS_LITERAL.fullmatch(command):
        return Intent(Role.IDLE)
    stages, written = _stages(command)
    used = {stage[0] for stage in stages}
    sleeps = [stage for stage in stages if stage[0] in programs.SLEEPERS]
    pauses = not all(map(_does_nothing, sleeps))
    written += [stage[-1] for stage in stages if _writes(stage)]
    if written:
        edits = used <= programs.FILTERS or any(_writes(it) and it[0] != "tee" for it in stages)
        return Intent(
            Role.WRITE, written[0], pauses=pauses, hides_exit=_hides_exit(stages), only_notes=not edits
        )
    if whole and not command.strip():  # typing nothing into a terminal asks what it has printed since
        return Intent(Role.OTHER, polls=True)
    if whole and all(map(_does_nothing, stages)):
        return Intent(Role.IDLE)
    if not stages:
        return Intent(Role.OTHER)
    files = [word for word in stages[0][1:] if word[0] not in "-+'\"" and not word[0].isdigit()]
    follows = stages[0][0] == "tail" and not any(word[0] == "+" for word in stages[0]) and _is_log(files)
    if used <= programs.READERS:
        return Intent(Role.READ, place=" ".join(files or stages[0][-1:]), polls=follows)
    if used <= programs.READERS | programs.GREPS | programs.FINDERS | programs.VIEWERS and not _acts_on_finds(
        stages
    ):
        return _search(stages[0]) or Intent(Role.LOOK, polls=follows)
    if all(stage[0] == "git" and programs.GIT_VIEWERS.intersection(stage[1:2]) for stage in stages):
        return Intent(Role.LOOK)
    polls = bool(sleeps) or any(map(_asks_status, stages))
    return Intent(Role.OTHER, pauses=pauses, polls=polls, hides_exit=_hides_exit(stages))


def without_options(command: str) -> str:
    """What a command works on. A change of options alone is tinkering, not a new target."""
    return _OPTION.sub(" ", command) if len(command) < _SCANNED_CHARS else command


def _stages(command: str) -> tuple[list[Stage], list[str]]:
    """The simple commands up to any here-document, and the files that their output is sent to."""
    stages: list[Stage] = [[]]
    written = []
    tokens = _TOKEN.findall(command)
    for before, token in pairwise([";", *tokens]):
        if token[0] == "\n" and any(word.startswith("<<") for stage in stages[-2:] for word in stage):
            break
        if before.endswith((">", ">&")):
            if before.lstrip("1") in (">", ">>") and token != "/dev/null":
                written.append(token)
        elif token[0] in "|;&\n":
            stages.append([])
        elif (
            token[0] != "#"
            and not token.endswith((">", ">&"))
            and (stages[-1] or token not in programs.PREFIXES)
        ):
            stages[-1].append(token if stages[-1] else token.rpartition("/")[2].lower())
    stages = [stage[1:] if stage[:2] == ["git", "grep"] else stage for stage in stages if stage]
    return [stage for stage in stages if stage[0] != "cd"] or stages, written


def _writes(stage: Stage) -> bool:
    program, *words = stage
    if program in ("sed", "perl"):
        return any(word.startswith(("-i", "-pi", "--in-place")) for word in words)
    return program in programs.WRITERS or (
        program == "git" and bool(words) and words[0] in programs.GIT_WRITERS
    )


def _hides_exit(stages: list[Stage]) -> bool:
    return len(stages) > 1 and stages[-1][0] in programs.FILTERS


def _does_nothing(stage: Stage) -> bool:
    program, *words = stage
    if program == "cat":  # of a here-document, it prints what the model wrote
        return bool(words) and words[0].startswith("<<")
    if program == "sleep":
        return len(words) == 1 and _MOMENT.fullmatch(words[0]) is not None
    return program in programs.SAYERS and not any("$" in word or "`" in word or "*" in word for word in words)


def _asks_status(stage: Stage) -> bool:
    if stage[0] in ("curl", "wget", "http"):
        return any(map(programs.STATUS_PATH.search, stage))
    return stage[0] in programs.WATCHERS or (
        stage[0] not in programs.NOT_ASKERS and bool(programs.ASKS_STATUS.match(" ".join(stage)))
    )


def _is_log(files: list[str]) -> bool:
    return any("log" in file or "out" in file for file in files)


def _acts_on_finds(stages: list[Stage]) -> bool:
    return any(stage[0] == "find" and not programs.FIND_ACTIONS.isdisjoint(stage) for stage in stages)


def _search(stage: Stage) -> Intent | None:
    if stage[0] == "find":
        patterns = [word for before, word in pairwise(stage) if before in programs.FIND_PATTERNS]
        place = stage[1:2]
    elif stage[0] in programs.GREPS | programs.FINDERS:
        operands = [
            word
            for before, word in pairwise(stage)
            if word[0] != "-" and before not in programs.OPTIONS_WITH_VALUE
        ]
        patterns, place = operands[:1], operands[1:]
    else:
        return None
    if not patterns:
        return None
    return Intent(
        Role.SEARCH, pattern="|".join(word.strip("'\"") for word in patterns), place=" ".join(place)
    )
