"""The same error ends run after run."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Settings

from .run import Run, found, needed, streak


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    if not settings.detect_repeated_run_error or not runs[-1].error:
        return None
    count = needed(settings.run_error_repeats, settings)
    span = streak(runs, lambda run: run.error == runs[-1].error)[-count:]
    # A limit on turns or output can end every run of a job that is getting on well.
    if len(span) < count or (not settings.literal_rules and any(run.progressed for run in span[1:])):
        return None
    return found("repeated_run_error", f"The same error ended {count} runs in a row.", span)
