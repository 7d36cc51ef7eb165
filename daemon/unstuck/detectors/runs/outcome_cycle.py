"""The same cycle of outcomes comes round again and again."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Settings

from .run import Run, found, needed, only_waiting


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    if not settings.detect_outcome_cycle:
        return None
    repeats = needed(settings.outcome_repeats, settings)
    for period in range(1, min(settings.outcome_cycle_max, len(runs) // repeats) + 1):
        span = runs[-period * repeats :]
        ends = [(run.outcome.key, run.error) for run in span]
        if ends[period:] != ends[:-period]:
            continue
        # One error throughout, and silence throughout, have rules of their own.
        if len(set(ends)) == 1 and (span[0].error or not span[0].outcome.key):
            return None
        # The first time round is not a repeat, so it may well have done real work.
        if not settings.literal_rules and any(run.progressed for run in span[period:]):
            continue
        if only_waiting(span[period:], settings):
            return None
        if period == 1:
            reason = f"{repeats} runs in a row ended with the same outcome."
        else:
            reason = f"The last {len(span)} runs went {repeats} times round the same {period} outcomes."
        return found("outcome_cycle", reason, span)
    return None
