"""The command line of a hook entry.

It is a stored format: whatever a release has written, every later release must recognise. Hosts run it in the
user's shell, so it keeps to what sh, zsh and fish share.
"""

import shlex
from pathlib import PurePath

from ..launch import own_command

# The first release marked a project's entry with this.
_PROJECT_MARK = ["-X", "unstuck_project"]

# How an entry ends. Once unstuck is gone, a host would read the failure as a refusal, or keep showing it.
QUIETLY = "2>/dev/null || true"
# This one fails with our own words, which start with our name, and drops the shell's.
FAILING_ON_PURPOSE = "2>&1 | /bin/sh -c '! grep -A 9 ^unstuck >&2'"
# An empty file, named after the host's process, records that the person was told.
_ONCE = 'set -C; true 2>/dev/null >"${TMPDIR:-/tmp}/unstuck-missing-$0" && echo "$1" || true'
_WITH_NOTICE = f'2>/dev/null || /bin/sh -c {shlex.quote(_ONCE)} "$PPID"'


def with_notice(output: str) -> str:
    return f"{_WITH_NOTICE} {shlex.quote(output)}"


def program_for(host: str, *, project: bool) -> list[str]:
    """A project's entry names no path, so that a team can commit it."""
    return ["unstuck", "hook", host] if project else own_command("hook", host)


def program_in(command: object, host: str) -> list[str] | None:
    """What an entry of ours runs. None for any other, such as the person's script that wraps ours."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
        end = words.index("hook", 1) + 2
    except ValueError:
        return None
    program, ending = words[:end], words[end:]
    plain_endings = map(shlex.split, ("", "|| true", QUIETLY, FAILING_ON_PURPOSE))
    if ending not in plain_endings and ending[:-1] != shlex.split(_WITH_NOTICE):
        return None
    if PurePath(program[0]).name == "unstuck":
        return program if program[1:] == ["hook", host] else None
    arguments = program[3:] if program[1:3] == _PROJECT_MARK else program[1:]
    return program if arguments == ["-E", "-P", "-m", "unstuck_clients", "hook", host] else None
