"""`unstuck status`, `off`, `on` and `reset`: the sessions of the hook hosts, from another terminal."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unstuck.for_clients import spoken

from ..printable import printable
from ..routes.hook.reports import Json

if TYPE_CHECKING:
    from ..routes.hook.connection import Connection

_NO_SESSIONS = "No session is being guarded through hooks. If one has had a prompt, run `unstuck doctor`."
_RECENT_S = 3600
_session = click.argument("session", required=False)


@click.command()
@_session
def status(session: str | None) -> None:
    """List the sessions that hooks guard. Name one to see its settings too."""
    with _daemon() as (daemon, sessions):
        if session:
            sessions = _with_subagents(_named(session, sessions), sessions)
        for each in sessions:
            _show(each)
        if session:
            (details,) = daemon.ask(
                (sessions[0]["session"], ("session/command", {"text": "/unstuck status"}))
            )
            click.echo("\n" + "\n".join(map(printable, details["message"].splitlines())))
        elif not sessions:
            click.echo(_NO_SESSIONS)


@click.command()
@_session
def off(session: str | None) -> None:
    """Stop guarding a session, and lift its stop. Use it when repeating is intended.

    SESSION is the start of a name or an id. The default is the one that was just stopped or corrected, else
    the last one active; those in this folder come first.
    """
    _control("off", session)


@click.command()
@_session
def on(session: str | None) -> None:
    """Guard a session again. The default is the last one that is off."""
    _control("on", session)


@click.command()
@_session
def reset(session: str | None) -> None:
    """Lift a session's stop, and guard it afresh. The default is the last one stopped or corrected."""
    _control("reset", session)


def _control(action: str, name: str | None) -> None:
    here = Path.cwd().resolve()
    with _daemon() as (daemon, sessions):
        if not sessions:
            raise click.ClickException(_NO_SESSIONS)
        chosen = _named(name, sessions) if name else _likeliest(action, sessions, here)
        family = _with_subagents(chosen, sessions)
        answer, *_ = daemon.ask(*((it["session"], ("session/control", {"action": action})) for it in family))
    place = f" in {family[0]['cwd']}" if family[0]["cwd"] else ""
    click.echo(printable(f"{answer['session']}{place} is {answer['state']}."))
    if answer["state"] == "stopped":
        click.echo("`unstuck reset` lifts the stop.")
    elif family[0]["state"] == "stopped":
        click.echo("The stop is lifted: tell the agent to continue.")


@contextmanager
def _daemon() -> Iterator[tuple["Connection", list[Json]]]:
    """The connection and the sessions, the last active first. It starts no daemon."""
    if sys.platform == "win32":
        raise click.ClickException("Hooks need Unix sockets.")
    from ..routes.hook.connection import Connection
    from ..routes.hook.runtime import Fault, enter_folder

    try:
        with chdir(Path()):
            enter_folder()
            daemon = Connection()
            sessions = daemon.ask(("", ("sessions/list", {})))[0]["sessions"] if daemon.connect() else []
            yield daemon, sorted(sessions, key=lambda each: each["idle_s"])
    except (Fault, OSError) as fault:
        raise click.ClickException(printable(f"unstuck's sessions cannot be reached: {fault}.")) from None


def _show(session: Json) -> None:
    state, count = session["state"], session["corrections"]
    facts = [
        click.style(state, fg={"stopped": "red", "off": "yellow"}.get(state)),
        f"{count} correction{'s' * (count != 1)}",
        f"active {spoken(round(session['idle_s']))} ago",
    ]
    click.echo(f"{printable(session['session'])}  {', '.join(facts)}")
    for detail in (session["cwd"], session["detection"] and session["detection"]["reason"]):
        if detail:
            click.echo(f"  {printable(detail)}")


def _named(name: str, sessions: list[Json]) -> str:
    def spellings(full: str) -> list[str]:
        return [full.lower(), full.partition(":")[2].lower(), full.rpartition("/")[2].lower()]

    names, typed = [each["session"] for each in sessions], name.strip().lower()
    found = [full for full in names if typed in spellings(full)]
    found = found or [full for full in names if any(it.startswith(typed) for it in spellings(full))]
    found = [full for full in found if full.rpartition("/")[0] not in found]
    if len(found) == 1:
        return str(found[0])
    trouble = f"could be {' or '.join(found[:5])}" if found else "is not a session; see `unstuck status`"
    raise click.ClickException(printable(f"{name} {trouble}."))


def _likeliest(action: str, sessions: list[Json], here: Path) -> str:
    def rank(session: Json) -> tuple[bool, bool]:
        folder = session["cwd"] and Path(session["cwd"])
        nearby = bool(folder and (here.is_relative_to(folder) or folder.is_relative_to(here)))
        if action == "on":
            return session["state"] == "off", nearby
        troubled = session["state"] != "off" and session["detection"] is not None
        # Last week's stop is not what a person means by a bare `off`.
        return nearby, troubled and (action == "reset" or session["idle_s"] < _RECENT_S)

    return str(max(sessions, key=rank)["session"].partition("/")[0])


def _with_subagents(name: str, sessions: list[Json]) -> list[Json]:
    family = [each for each in sessions if f"{each['session']}/".startswith(f"{name}/")]
    return sorted(family, key=lambda each: each["session"] != name)
