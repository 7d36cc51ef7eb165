"""The table of commands."""

from importlib import import_module

import click

# Command name -> the module of `commands` that defines a click command of that name.
_MODULES = {
    "scan": "scan",
    "run": "run",
    "proxy": "proxy",
    "install": "install",
    "uninstall": "install",
    "doctor": "doctor",
    "log": "log",
    "status": "sessions",
    "allow": "sessions",
    "off": "sessions",
    "on": "sessions",
    "reset": "sessions",
    "serve": "serve",
    "hook": "hook",
    "acp": "acp",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"{__package__}.commands.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="unstuck")
def cli() -> None:
    """Notice when a coding agent is stuck, correct it once, and stop it the second time."""
