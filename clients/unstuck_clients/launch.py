"""How a host starts this copy of unstuck, and how unstuck starts a host."""

import sys

# Tells our hooks and extensions inside an agent that `run` or `acp` guards it already.
SUPERVISED = "UNSTUCK_SUPERVISED"


def own_command(*arguments: str) -> list[str]:
    # The working folder may be a stranger's repository. -P keeps it off the import path, and -E keeps a
    # PYTHONPATH of "." from putting it back.
    return [sys.executable, "-E", "-P", "-m", "unstuck_clients", *arguments]
