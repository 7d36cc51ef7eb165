"""How a host, or a hook, starts this copy of unstuck."""

import sys


def own_command(*arguments: str) -> list[str]:
    # The working folder may be a stranger's repository. -P keeps it off the import path, and -E keeps a
    # PYTHONPATH of "." from putting it back.
    return [sys.executable, "-E", "-P", "-m", "unstuck_clients", *arguments]
