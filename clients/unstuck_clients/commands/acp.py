"""`unstuck acp`."""

import sys
from typing import Any

import click

from .options import settings_option


@click.command(context_settings={"allow_interspersed_args": False}, options_metavar="[OPTIONS] --")
@settings_option
@click.argument("agent", nargs=-1, required=True, type=click.UNPROCESSED)
def acp(agent: tuple[str, ...], flags: dict[str, Any]) -> None:
    """Guard an Agent Client Protocol agent inside an editor. Exits as the agent does."""
    from ..routes.acp.relay import relay

    sys.exit(relay(agent, flags))
