"""The same error ends run after run."""

import re
from collections.abc import Sequence

from unstuck_protocol import Detection, RunEnd, Settings

from ...evidence.gist import Wording, split_ends
from .run import Run, found, needed, streak

# Sizes, ports and ids change from one failure to the next. Small numbers tell errors apart.
_SIZE_OR_ID = re.compile(r"\b(?:\d{4,}|\d{1,3}(?:,\d{3}){1,4}|[0-9a-f]{8,})\b")


def error_key(report: RunEnd) -> int:
    """Equal for runs that the same error ended, and 0 for a run that no error ended."""
    status = report.status if report.status and report.status >= 400 else ""
    return Wording.of(f"{_SIZE_OR_ID.sub('0', split_ends(report.error or '')[0])} {status}").key


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    if not settings.detect_repeated_run_error or not runs[-1].error:
        return None
    count = needed(settings.run_error_repeats, settings)
    span = streak(runs, lambda run: run.error == runs[-1].error)[-count:]
    # A limit on turns or output can end every run of a job that is getting on well.
    if len(span) < count or (not settings.literal_rules and any(run.progressed for run in span[1:])):
        return None
    return found("repeated_run_error", f"The same error ended {count} runs in a row.", span)
