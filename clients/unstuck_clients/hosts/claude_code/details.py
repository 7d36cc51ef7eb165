"""The details that Claude Code gives of a tool that did its work. Hooks load this, so it stays light."""

from collections.abc import Mapping


def command_failed(details: Mapping[str, object]) -> bool | None:
    """The command that the tool ran or looked at may have failed all the same."""
    job = task if isinstance(task := details.get("task"), dict) and task else details
    if isinstance(code := job.get("exitCode"), int):
        return code != 0
    # The host excuses some exit codes, such as that of a grep with no match.
    unsure = any(map(details.get, ("returnCodeInterpretation", "backgroundTaskId", "interrupted")))
    return None if unsure or job.get("status", "completed") != "completed" else False
