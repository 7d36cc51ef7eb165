"""How a host starts this copy of unstuck, and how unstuck starts a host."""

import sys

# Tells our hooks and extensions inside an agent that `run` or `acp` guards it already.
# On GitHub Actions, Gemini CLI hands its hooks only the variables with its own prefix.
SUPERVISED = {"UNSTUCK_SUPERVISED": "1", "GEMINI_CLI_UNSTUCK_SUPERVISED": "1"}


def own_command(*arguments: str) -> list[str]:
    # The working folder may be a stranger's repository. -P keeps it off the import path, and -E keeps a
    # PYTHONPATH of "." from putting it back.
    return [sys.executable, "-E", "-P", "-m", "unstuck_clients", *arguments]
