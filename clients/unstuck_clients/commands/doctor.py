"""`unstuck doctor`."""

import sys

import click

from ..printable import printable

_COLOURS = {"ok": "green", "note": "yellow", "FIX": "red"}


@click.command()
def doctor() -> None:
    """Check each installed host end to end, and say what to fix.

    Exits with 1 if there is something to fix, or nothing is installed.
    """
    from ..install.checkup import check_everything

    healthy = True
    for diagnosis in check_everything():
        label = click.style(f"{diagnosis.level:4}", fg=_COLOURS[diagnosis.level])
        click.echo(f"{label} {printable(diagnosis.text)}")
        healthy &= diagnosis.level != "FIX"
    sys.exit(0 if healthy else 1)
