"""`unstuck install` and `unstuck uninstall`."""

import difflib
from collections.abc import Callable

import click

from unstuck import InvalidInput

from .. import hosts
from ..install.settings_file import SettingsFile, cause_of
from ..install.target import target_of
from ..printable import printable

_host = click.argument("host", type=click.Choice(hosts.names("install"), case_sensitive=False))
_project = click.option("--project", is_flag=True, help="For the project in this folder, not for the user.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")


@click.command()
@_host
@_project
@_dry_run
def install(host: str, project: bool, dry_run: bool) -> None:
    """Attach unstuck to an agent."""
    chosen = target_of(host)
    file = SettingsFile(chosen, project=project)
    if not _change(file, lambda text: chosen.attachment.added(text, project=file.project), dry_run):
        click.echo(f"unstuck is already installed in {file.path}.")
    elif not dry_run:
        click.echo(f"Installed for {chosen.title}. {chosen.next_step or 'Restart it.'}")
        if file.project:
            click.echo(
                f"{chosen.title} must trust this project. The file names a path on this machine, "
                "so think before you commit it."
            )
        click.echo("`unstuck doctor` checks that it works.")


@click.command()
@_host
@_project
@_dry_run
def uninstall(host: str, project: bool, dry_run: bool) -> None:
    """Remove what `unstuck install` added, and nothing else."""
    chosen = target_of(host)
    file = SettingsFile(chosen, project=project)
    if not _change(file, chosen.attachment.removed, dry_run):
        hint = "" if project else " For a project's, add --project."
        click.echo(f"{file.path} has no entry of unstuck's.{hint}")
    elif not dry_run:
        click.echo(f"Removed from {chosen.title}, as of its next start.")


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


def _show_difference(name: str, before: str, after: str) -> None:
    # No lines of context, since they could hold the person's keys.
    for line in difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, n=0, lineterm=""):
        click.secho(printable(line), fg={"+": "green", "-": "red"}.get(line[0]))
