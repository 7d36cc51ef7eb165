"""What has been released keeps working. Add to `public_surface.txt`; never change or remove a line."""

import inspect
import subprocess
import sys
from pathlib import Path

import click

import unstuck
import unstuck_clients
import unstuck_protocol
from unstuck_clients.cli import cli


def parameters(name, call):
    """One line for each parameter, so that adding one changes no line."""
    yield name
    for position, parameter in enumerate(inspect.signature(call).parameters.values()):
        place = position if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else "keyword"
        if parameter.name != "self":
            yield f"{name}({parameter.name}) {place}"


def surface():
    for package in (unstuck, unstuck_clients, unstuck_protocol):
        yield from (f"{package.__name__}.{name}" for name in package.__all__)
    yield from parameters("classify_error", unstuck.classify_error)
    for kind in (unstuck.Guard, unstuck_clients.Client, unstuck_clients.AsyncClient):
        for name, member in vars(kind).items():
            if name == "__init__" or not name.startswith("_"):
                yield from parameters(f"{kind.__name__}.{name}", getattr(member, "fget", member))
    yield from (f"setting {name}" for name in unstuck_protocol.Settings.__struct_fields__)
    for name in cli.list_commands(None):
        yield f"unstuck {name}"
        options = (it for it in cli.get_command(None, name).params if isinstance(it, click.Option))
        yield from (f"unstuck {name} {flag}" for option in options for flag in option.opts)


def test_the_public_surface_is_the_one_on_record():
    assert set(surface()) == set(Path(__file__).with_name("public_surface.txt").read_text().splitlines())


def test_the_library_loads_neither_the_server_nor_the_clients():
    code = "import sys, unstuck; unstuck.Guard(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"anyio", "structlog", "click", "unstuck_clients", "unstuck.server"} & set(loaded.split()) == set()
