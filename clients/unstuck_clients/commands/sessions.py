"""`unstuck status`, `allow`, `off`, `on` and `reset`, in an agent's shell or in another terminal."""

import json
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from unstuck import InvalidInput
from unstuck.for_clients import spoken

from ..printable import printable
from ..routes.hook.notices import summary
from ..routes.hook.reports import Json

if TYPE_CHECKING:
    from ..routes.hook.guarded import Guarded

_NO_SESSIONS = (
    "No session is being guarded now. `unstuck log` shows what was done in earlier ones.\n"
    "If an agent is at work, run `unstuck doctor`. Behind the proxy, send this command as a prompt."
)
_WHICH = (
    "SESSION is the start of a name or an id. The default is the session that this is typed in, or else the "
    "only one that could be meant, in this folder if there is any."
)
_session = click.argument("session", required=False)


@click.command()
@_session
@click.option("--all", "ended_too", is_flag=True, help="Also those that have ended, until the daemon exits.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def status(session: str | None, ended_too: bool, as_json: bool) -> None:
    """List the sessions that are being guarded. Name one to see its settings too."""
    with _sessions() as sessions:
        from ..routes.hook import controls, guarded

        if session:
            name = guarded.named(session, sessions)
            sessions = sorted(_family(name, sessions), key=lambda it: it.name != name)
        elif not ended_too:
            sessions = [it for it in sessions if not it.ended]
        for each in sessions:
            click.echo(json.dumps(_facts(each)) if as_json else _describe(each))
        if session and not as_json:
            click.echo("\n".join(["", *controls.obey(sessions[0].daemon, [sessions[0].summary], "status")]))
        elif not (sessions or as_json):
            click.echo(_NO_SESSIONS)


@click.command(epilog=_WHICH)
@_session
@click.option("--save", is_flag=True, help="Also add it to `may_repeat` in the project's settings.")
def allow(session: str | None, save: bool) -> None:
    """Lift a session's stop, and leave what it repeated alone. Use it when repeating is intended."""
    _control("allow --save" if save else "allow", session)


@click.command(epilog=_WHICH)
@_session
def off(session: str | None) -> None:
    """Stop guarding a session, and lift its stop."""
    _control("off", session)


@click.command(epilog=_WHICH)
@_session
def on(session: str | None) -> None:
    """Guard a session again."""
    _control("on", session)


@click.command(epilog=_WHICH)
@_session
def reset(session: str | None) -> None:
    """Lift a session's stop, and guard it afresh."""
    _control("reset", session)


def _control(command: str, typed: str | None) -> None:
    here = Path.cwd().resolve()
    with _sessions() as sessions:
        from ..routes.hook import controls, guarded

        if not sessions:
            raise click.ClickException(_NO_SESSIONS)
        name = guarded.named(typed, sessions) if typed else guarded.meant(command, sessions, here)
        daemon = _family(name, sessions)[0].daemon
        family = controls.family_of(name, [it.summary for it in sessions if it.daemon is daemon])
        lines = controls.obey(daemon, family, command)
    place = f" in {family[0]['cwd']}" if family[0]["cwd"] else ""
    click.echo("\n".join([printable(f"{name}{place}:"), *lines]))


@contextmanager
def _sessions() -> Iterator[list["Guarded"]]:
    if sys.platform == "win32":
        raise click.ClickException("These commands need Unix sockets.")
    from ..routes.hook.guarded import Unclear, find_sessions
    from ..routes.hook.runtime import Fault, enter_folder

    try:
        with chdir(Path()):
            enter_folder()
            sessions = find_sessions(lambda warning: click.echo(printable(warning), err=True))
            yield sessions
    except Unclear as unclear:
        choices = [_describe(it) for it in sessions if it.name in unclear.names]
        question = "It could be any of these, so nothing was changed. Which? Add the start of its name."
        raise click.ClickException("\n".join([question, *choices])) from None
    except InvalidInput as refusal:
        raise click.ClickException(printable(f"Nothing was changed: {refusal}.")) from None
    except (Fault, OSError) as fault:
        raise click.ClickException(printable(f"unstuck's sessions cannot be reached: {fault}.")) from None


def _family(name: str, sessions: list["Guarded"]) -> list["Guarded"]:
    return [it for it in sessions if f"{it.name}/".startswith(f"{name}/")]


def _facts(session: "Guarded") -> Json:
    it = session.summary
    host, _, id = session.name.partition(":")
    return {
        "name": session.name,
        "host": host,
        "session": id,
        "folder": it["cwd"],
        "state": it["state"],
        "ended": session.ended,
        # A daemon from before an upgrade counts only since the last instruction.
        "corrections": it.get("total_corrections", it["corrections"]),
        "stops": it.get("total_stops", int(it["state"] == "stopped")),
        "idle_s": it["idle_s"],
        "kind": it["detection"] and it["detection"]["kind"],
        "reason": it["detection"] and summary(it["detection"]),
    }


def _describe(session: "Guarded") -> str:
    facts = _facts(session)
    state, corrections, stops = facts["state"], facts["corrections"], facts["stops"]
    words = [
        click.style(state, fg={"stopped": "red", "off": "yellow"}.get(state)),
        f"{corrections} correction{'s' * (corrections != 1)}",
        f"{stops} stop{'s' * (stops != 1)}",
        f"{'ended' if session.ended else 'active'} {spoken(round(facts['idle_s']))} ago",
    ]
    details = [f"  {printable(it)}" for it in (facts["folder"], facts["reason"]) if it]
    return "\n".join([f"{printable(session.name)}  {', '.join(words)}", *details])
