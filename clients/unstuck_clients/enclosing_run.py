"""What an installed guard has to do with an `unstuck run` around its host. Hooks load this."""

import json
import os
from contextlib import suppress

# Names the run's file of stops, and marks the processes that belong to the run. Empty, it disowns one.
RUN = "UNSTUCK_RUN"


def outside_any_run() -> dict[str, str]:
    """The environment for a process that a run must neither end nor hear from."""
    return {name: value for name, value in os.environ.items() if not name.endswith(RUN)} | {RUN: ""}


def report_stop(host: str | None, session: str | None, kind: str, reason: str) -> None:
    """Most hosts exit with 0 after a stop, so the run would otherwise take it for success."""
    if path := next((value for name, value in os.environ.items() if name.endswith(RUN) and value), None):
        line = json.dumps({"host": host, "session": session, "kind": kind, "reason": reason}) + "\n"
        with suppress(OSError), os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND), "w") as file:
            file.write(line)
