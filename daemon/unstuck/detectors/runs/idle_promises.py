"""Run after run announces work and does none."""

from collections.abc import Sequence

from unstuck_protocol import Detection, Settings

from .run import Run, found, needed, streak
from .stance import Stance


def check(runs: Sequence[Run], settings: Settings) -> Detection | None:
    if not settings.detect_idle_promises:
        return None
    count = needed(settings.promise_runs, settings)
    span = streak(runs, _only_promises)[-count:]
    if len(span) < count or not (all(run.calls_known for run in span) or _one_promise(span)):
        return None
    return found("idle_promises", f"{count} runs in a row announced work and made no tool call.", span)


def _only_promises(run: Run) -> bool:
    idle = not (run.actions or run.error or Stance.DELIVERS in run.stance)
    return idle and Stance.PROMISES in run.stance


def _one_promise(span: Sequence[Run]) -> bool:
    """Where calls go unreported, promises that move on to new things may each have been kept."""
    earlier = frozenset().union(*(run.outcome.topic | run.outcome.numbers for run in span[:-1]))
    return span[-1].outcome.topic | span[-1].outcome.numbers <= earlier
