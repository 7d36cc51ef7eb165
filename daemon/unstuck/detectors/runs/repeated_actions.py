"""Told to continue, the agent does the same things over again."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Settings

from .run import Run, found, needed, only_waiting, streak


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    if not settings.detect_repeated_actions:
        return None
    count = needed(settings.action_runs, settings)
    span = streak(runs, lambda run: run.continued and bool(run.actions))[-count:]
    if len(span) < count or only_waiting(span[1:], settings):
        return None
    shared = frozenset.intersection(*(run.actions for run in span))
    overlap = len(shared) / max(len(run.actions) for run in span)
    if overlap < settings.action_overlap or (not settings.literal_rules and _got_further(span)):
        return None
    reason = f"{count} continued runs in a row repeated {overlap:.0%} of the same actions."
    return found("repeated_actions", reason, span)


def _got_further(span: Sequence[Run]) -> bool:
    """A result was new, or an outcome gave a new measure such as "4 failures" after "9 failures"."""
    measures = {run.outcome.measures for run in span} - {0}
    return len(measures) > 1 or any(run.fresh_results for run in span[1:])
