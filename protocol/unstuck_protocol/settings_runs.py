"""Settings of the rules that read finished runs."""

from typing import Annotated

from msgspec import Meta

from .settings_calls import CallSettings

Runs = Annotated[int, Meta(ge=2, le=100)]


class RunSettings(CallSettings, frozen=True, kw_only=True):
    window_runs: Runs = 12

    detect_outcome_cycle: bool = True
    outcome_repeats: Runs = 3
    outcome_cycle_max: Annotated[int, Meta(ge=1, le=20)] = 4

    detect_repeated_run_error: bool = True
    run_error_repeats: Runs = 3

    detect_repeated_actions: bool = True
    action_runs: Runs = 4
    action_overlap: Annotated[float, Meta(gt=0, le=1)] = 0.85

    detect_empty_runs: bool = True
    empty_runs: Runs = 3

    detect_idle_promises: bool = True
    promise_runs: Runs = 3

    detect_repeated_blocker: bool = True
    blocker_runs: Runs = 4

    detect_waiting_runs: bool = True
    waiting_runs: Runs = 12
