"""The sessions of all the user's daemons, and which of them a person means. Hooks do not load this."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from unstuck import InvalidInput

from ... import hosts
from .connection import Connection
from .controls import sessions_of
from .reports import Json
from .runtime import Fault
from .state import has_ended

# Our adapters put their session's name in the agent's shell.
_OWN_VARIABLE = "UNSTUCK_SESSION"
_RECENT_S = 3600


class Unclear(InvalidInput):
    def __init__(self, names: list[str]) -> None:
        super().__init__("more than one session could be meant")
        self.names = names


@dataclass(frozen=True)
class Guarded:
    daemon: Connection
    summary: Json
    ended: bool

    @property
    def name(self) -> str:
        return str(self.summary["session"])

    @property
    def main(self) -> str:
        return self.name.partition("/")[0]


def find_sessions(warn: Callable[[str], object]) -> list[Guarded]:
    """The last active first. The working folder is the runtime folder, and no daemon is started."""
    found: list[Guarded] = []
    for path in sorted(Path().glob("*.sock")):
        daemon = Connection(path.name)
        try:
            summaries = sessions_of(daemon) if daemon.connect() else []
        except Fault as fault:
            warn(f"The sessions of {path.absolute()} are left out: {fault}.")
            continue
        found += [Guarded(daemon, it, has_ended(it["session"].partition("/")[0])) for it in summaries]
    # A session that was resumed may be known to two daemons.
    latest = {it.name: it for it in sorted(found, key=lambda it: -it.summary["idle_s"])}
    return sorted(latest.values(), key=lambda it: it.summary["idle_s"])


def named(name: str, sessions: list[Guarded]) -> str:
    typed = name.strip().lower()
    found = [it.name for it in sessions if typed in _spellings(it.name)]
    found = found or [it.name for it in sessions if any(s.startswith(typed) for s in _spellings(it.name))]
    found = [full for full in found if full.rpartition("/")[0] not in found]
    if not found:
        raise InvalidInput(f"{name} is not a session; see `unstuck status`")
    return _only(found)


def meant(command: str, sessions: list[Guarded], here: Path) -> str:
    """The session that the command was typed in, or else the only one that it could be for."""
    if (inside := _around_this_shell(sessions, here)) is not None:
        if not inside:
            raise InvalidInput("the session that this was typed in is not guarded; see `unstuck status`")
        return _only([it.main for it in inside])
    # A session that has ended matters only if it would be resumed as stopped or off.
    open_to = [it for it in sessions if not it.ended or it.summary["state"] != "watching"]
    open_to = [it for it in open_to if _is_near(it, here)] or open_to
    open_to = [it for it in open_to if _needs(command, it.summary)] or open_to
    open_to = [it for it in open_to if not it.ended or it.summary["idle_s"] < _RECENT_S] or open_to
    return _only([it.main for it in open_to or sessions])


def _around_this_shell(sessions: list[Guarded], here: Path) -> list[Guarded] | None:
    """None in a terminal of its own. Where one agent started another, both have left their mark."""
    ids = {os.environ.get(_OWN_VARIABLE, "").lower()}
    unnamed = set()
    for host, hooks in hosts.each("hooks").items():
        ids.add(os.environ.get(getattr(hooks, "SESSION_VARIABLE", ""), "").lower())
        if os.environ.get(getattr(hooks, "SHELL_VARIABLE", "")):
            unnamed.add(host)
    if not (ids := ids - {""}) and not unnamed:
        return None
    live = [it for it in sessions if it.name.partition(":")[0] in unnamed and not it.ended]
    return [it for it in sessions if ids & _spellings(it.name)] + [it for it in live if _is_near(it, here)]


def _spellings(name: str) -> set[str]:
    return {name.lower(), name.partition(":")[2].lower(), name.rpartition("/")[2].lower()}


def _is_near(session: Guarded, here: Path) -> bool:
    folder = session.summary["cwd"] and Path(session.summary["cwd"]).resolve()
    return bool(folder and (here.is_relative_to(folder) or folder.is_relative_to(here)))


def _needs(command: str, summary: Json) -> bool:
    if command in ("on", "off"):
        return bool(summary["state"] == "off") == (command == "on")
    return summary["detection"] is not None


def _only(names: list[str]) -> str:
    if len(names := list(dict.fromkeys(names))) > 1:
        raise Unclear(names)
    return names[0]
