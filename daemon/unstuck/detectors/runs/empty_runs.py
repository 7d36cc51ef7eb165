"""Run after run ends with no reply and no call."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Settings

from .run import Run, found, needed, streak


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    if not settings.detect_empty_runs:
        return None
    span = streak(runs, lambda run: run.text_known and not (run.outcome.key or run.actions or run.error))
    if len(span) < needed(settings.empty_runs, settings):
        return None
    return found("empty_runs", f"{len(span)} runs in a row ended with no reply and no tool call.", span)
