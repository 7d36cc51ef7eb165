"""The prompts by which Claude Code wakes its agent. Its hooks and its saved sessions both ask here."""

_SOURCES = ("loop_wakeup", "schedule_wakeup", "poll_event")


def is_wakeup(text: str, source: object) -> bool:
    """The person scheduled it, or a task has news: the same answer each time is no loop."""
    return source in _SOURCES or (text.startswith("<task-notification>") and source not in ("user", "typed"))
