"""`unstuck hook`. A host's call is answered by `__main__`, without click; this gives the help."""

import sys

import click

from .. import hosts


@click.command()
@click.argument("host", type=click.Choice(hosts.names("hooks")))
def hook(host: str) -> None:
    """Answer one hook event from stdin. `unstuck install` sets this up."""
    from ..routes.hook.bridge import run_hook

    sys.exit(run_hook(host))
