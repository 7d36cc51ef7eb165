"""Options that several commands share."""

from typing import Any

import click

from unstuck import InvalidInput
from unstuck.for_clients import parse_assignments


def _parse(_context: click.Context, _option: click.Parameter, words: tuple[str, ...]) -> dict[str, Any]:
    try:
        return parse_assignments(words)
    except InvalidInput as error:
        raise click.BadParameter(str(error)) from None


# The command receives the checked values as `flags`.
settings_option = click.option(
    "--set",
    "flags",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_parse,
    help="Change a setting, over the settings files. May be repeated.",
)
