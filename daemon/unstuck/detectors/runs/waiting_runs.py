"""Run after run finds that what it waits for is still alive. That is worth telling, never stopping."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Onset, Settings

from .run import Run, needed


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    waited = runs[-1].waited
    if not settings.detect_waiting_runs or waited != needed(settings.waiting_runs, settings):
        return None
    reason = f"{waited} runs in a row checked on something that is still running."
    return Detection("waiting_runs", reason, Onset(runs[-waited:][0].step), "notice")
