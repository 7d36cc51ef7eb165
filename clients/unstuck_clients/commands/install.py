"""`unstuck install` and `unstuck uninstall`."""

import difflib
import shutil
from collections.abc import Callable

import click

from unstuck import InvalidInput

from .. import hosts
from ..install.mod import Mod
from ..install.settings_file import SettingsFile, cause_of
from ..install.target import Target, target_of
from ..install.trial import is_older, version_of
from ..printable import printable

_host = click.argument(
    "host", type=click.Choice(hosts.names("install"), case_sensitive=False), required=False
)
_project = click.option("--project", is_flag=True, help="For the project in this folder, not for the user.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")


@click.command()
@_host
@click.option("--all", "everywhere", is_flag=True, help="Every agent that is found, without asking.")
@click.option("--hooks-only", is_flag=True, help="In Claude Code, do without the mod.")
@_project
@_dry_run
def install(host: str | None, everywhere: bool, hooks_only: bool, project: bool, dry_run: bool) -> None:
    """Attach unstuck to an agent. With none named, it offers those that it finds."""
    if host and everywhere:
        raise click.UsageError("Name a host or give --all, not both.")
    chosen = [host] if host else _found_hosts(ask=not (everywhere or dry_run))
    if _for_each(chosen, lambda name: _install(name, project, dry_run, hooks_only)) and not dry_run:
        click.echo("`unstuck doctor` checks that it works.")


@click.command()
@_host
@click.option("--all", "everywhere", is_flag=True, help="Every agent that has it.")
@_project
@_dry_run
def uninstall(host: str | None, everywhere: bool, project: bool, dry_run: bool) -> None:
    """Remove what `unstuck install` added, and nothing else."""
    if bool(host) == everywhere:
        raise click.UsageError("Name a host, or give --all.")
    chosen = [host] if host else hosts.names("install")
    if not _for_each(chosen, lambda name: _uninstall(name, project, dry_run)):
        place = SettingsFile(target_of(host), project=project).path if host else "any host"
        hint = "" if project else " For a project's, add --project."
        click.echo(f"There is no entry of unstuck's in {place}.{hint}")


def _found_hosts(*, ask: bool) -> list[str]:
    known = hosts.names("install")
    found = [name for name in known if target_of(name).is_present]
    if not found:
        raise click.ClickException(f"No agent is on this PATH. Name one of {', '.join(known)}.")
    try:
        return [it for it in found if not ask or click.confirm(f"Guard {target_of(it).title}?", default=True)]
    except click.Abort:
        click.echo()
        advice = f"Name one of {', '.join(found)}, or give --all."
        raise click.ClickException(f"Nothing was installed. {advice}") from None


def _for_each(names: list[str], change: Callable[[str], bool]) -> bool:
    """Whether any was changed. One host's broken file does not hold up the others."""
    changed, refusals = False, []
    for name in names:
        try:
            changed |= change(name)
        except click.ClickException as refusal:
            refusals.append(refusal.message)
    if refusals:
        raise click.ClickException("\n".join(refusals))
    return changed


def _install(host: str, project: bool, dry_run: bool, hooks_only: bool) -> bool:
    chosen = target_of(host)
    file = SettingsFile(chosen, project=project)
    changed = _change(file, lambda text: chosen.attachment.added(text, project=file.project), dry_run)
    changed |= _change_mod(chosen.mod, file, not hooks_only and _takes_a_mod(chosen), dry_run)
    if not changed:
        click.echo(f"unstuck is already installed in {file.path}.")
    elif not dry_run:
        click.echo(f"Installed for {chosen.title}. {chosen.next_step or 'Restart it.'}")
        if file.project:
            click.echo(f"{chosen.title} must trust this project. You can commit the file.")
    if file.project and not shutil.which("unstuck"):
        click.echo("A project's file runs `unstuck` from the PATH, where it is not yet.")
    return changed


def _uninstall(host: str, project: bool, dry_run: bool) -> bool:
    chosen = target_of(host)
    file = SettingsFile(chosen, project=project)
    changed = _change_mod(chosen.mod, file, False, dry_run)
    changed |= _change(file, chosen.attachment.removed, dry_run)
    if changed and not dry_run:
        click.echo(f"Removed from {chosen.title}, as of its next start.")
    return changed


def _change(file: SettingsFile, edit: Callable[[str], str | None], dry_run: bool) -> bool:
    try:
        before = file.read()
        after = edit(before)
        if after == before:
            return False
        _show_difference(str(file.path), before, after or "")
        if dry_run:
            click.echo("This was a dry run: nothing was written.")
        else:
            file.write(after)
    except (InvalidInput, OSError) as error:
        raise click.ClickException(printable(f"{file.path} was left as it is: {cause_of(error)}")) from None
    return True


def _takes_a_mod(host: Target) -> bool:
    if not host.mod:
        return False
    found = version_of(host.program)
    if found and not is_older(found, host.mod.since):
        return True
    seen = f"this is {found}" if found else f"`{host.program}` is not on this PATH"
    click.echo(f"Only hooks guard {host.title}: the mod needs {host.mod.since} or later, and {seen}.")
    return False


def _change_mod(mod: Mod | None, file: SettingsFile, wanted: bool, dry_run: bool) -> bool:
    if not mod:
        return False
    place = file.path.parent / mod.folder
    if mod.is_current(place, project=file.project) if wanted else not mod.is_in(place):
        return False
    try:
        mod.check_place(place, project=file.project)
        sign, colour = ("+", "green") if wanted else ("-", "red")
        click.secho(printable(f"{sign}{place}/ (the mod)"), fg=colour)
        if wanted and not dry_run:
            mod.write(place, project=file.project)
        elif not dry_run:
            mod.remove(place)
    except (InvalidInput, OSError) as error:
        raise click.ClickException(printable(f"{place} was left as it is: {cause_of(error)}")) from None
    return True


def _show_difference(name: str, before: str, after: str) -> None:
    # No lines of context, since they could hold the person's keys.
    for line in difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, n=0, lineterm=""):
        click.secho(printable(line), fg={"+": "green", "-": "red"}.get(line[0]))
