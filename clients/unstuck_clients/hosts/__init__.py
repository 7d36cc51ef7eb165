"""All that unstuck knows of each host, one folder a host. A host has a part if its folder has that module.

install       TARGET: where its settings lie, and what `unstuck install` writes there
hooks         `State`, `read`, `output` and `sample_run`: its hook events. In its shell,
              `SESSION_VARIABLE` holds the session's id, or else `SHELL_VARIABLE` is set. Where its payloads
              differ from the other hosts', `normalised` reads one and `encoded` writes one.
command_line  SYNTAX: how to resume a conversation
stream        what it prints when headless
live          TRANSLATOR: what `run` uses in place of any in `stream`; it may also read the host's files
plain         `printer` and `OUTPUT_FLAGS`: its other headless outputs, rebuilt from the stream
saved         its saved sessions
"""

# Every hook passes through here, so it does without pathlib and pkgutil.
# ruff: noqa: PTH113, PTH118, PTH208
import os
from importlib import import_module
from types import ModuleType


def names(part: str) -> list[str]:
    """The hosts that have this part, as the command line spells them. Nothing is imported."""
    root = __path__[0]
    folders = (it for it in os.listdir(root) if os.path.isfile(os.path.join(root, it, f"{part}.py")))
    return sorted(folder.replace("_", "-") for folder in folders)


def load(name: str, part: str) -> ModuleType:
    return import_module(f"{__name__}.{name.replace('-', '_')}.{part}")


def each(part: str) -> dict[str, ModuleType]:
    return {name: load(name, part) for name in names(part)}
