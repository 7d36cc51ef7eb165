"""Every setting, in one flat namespace, so that a file, a flag and `key=value` spell it alike."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from .events import Action

_WEEK_S = 7 * 24 * 3600

Count = Annotated[int, Meta(ge=0, le=1_000_000)]
Sightings = Annotated[int, Meta(ge=2, le=20)]
Runs = Annotated[int, Meta(ge=2, le=100)]
Seconds = Annotated[float, Meta(ge=0, le=_WEEK_S)]
Delay = Annotated[float, Meta(ge=0.01, le=_WEEK_S)]
Pattern = Annotated[str, Meta(min_length=1, max_length=1000)]
Patterns = Annotated[tuple[Pattern, ...], Meta(max_length=32)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """For a count or a time that is a limit, 0 means none."""

    enabled: bool = True
    watch_only: bool = False
    unattended: bool = False
    sensitivity: Literal["cautious", "balanced", "eager"] = "balanced"
    literal_rules: bool = False

    policy: Annotated[tuple[Action, ...], Meta(min_length=1, max_length=16)] = ("correct", "stop")
    weak_policy: Literal["ignore", "notify", "correct"] = "correct"
    forgive_after_steps: Count = 0
    message: Annotated[str, Meta(pattern=r"\S", max_length=4000)] | None = None
    continuation_pattern: Pattern | None = None

    retry: bool = True
    retry_base_s: Delay = 2.0
    retry_cap_s: Delay = 30.0
    retry_max_failures: Count = 16
    retry_for_s: Seconds = 0.0
    retry_jitter: Annotated[float, Meta(ge=0, le=1)] = 0.2
    wait_for_quota: bool = False
    transient_patterns: Patterns = ()
    permanent_patterns: Patterns = ()

    rounds_compare: bool = True
    rounds_slow_down: bool = False
    rounds_max: Count = 0
    rounds_max_s: Seconds = 0.0

    checkpoints: bool | None = None
    intervals: Annotated[tuple[Annotated[int, Meta(ge=1)], ...], Meta(min_length=1, max_length=8)] = (
        20,
        15,
        10,
    )

    # The rules in a stream. Here and below, each count is what `balanced` needs.
    detect_period: bool = True
    detect_passage: bool = True
    detect_counter: bool = True
    detect_circling: bool = True
    detect_flood: bool = True
    detect_runaway_argument: bool = True
    window_words: Annotated[int, Meta(ge=4, le=2000)] = 96
    repeats: Annotated[int, Meta(ge=2, le=20)] = 3
    matched_windows: Annotated[int, Meta(ge=1, le=20)] = 3
    counter_words: Annotated[int, Meta(ge=50, le=1_000_000)] = 500
    circling_words: Annotated[int, Meta(ge=100, le=1_000_000)] = 600
    flood_chars: Annotated[int, Meta(ge=512, le=100_000_000)] = 4608
    runaway_chars: Annotated[int, Meta(ge=512, le=100_000_000)] = 4096
    data_chars: Annotated[int, Meta(ge=512, le=100_000_000)] = 6144

    # The rules across calls.
    window_turns: Annotated[int, Meta(ge=2, le=100)] = 10
    detect_call_cycle: bool = True
    call_repeats: Sightings = 4
    cycle_repeats: Sightings = 3
    cycle_max_calls: Annotated[int, Meta(ge=1, le=16)] = 8
    detect_same_error: bool = True
    same_error_tries: Sightings = 5
    detect_no_progress: bool = True
    no_progress_calls: Sightings = 6
    detect_edit_undo: bool = True
    edit_undo_repeats: Sightings = 3
    detect_paging_wrap: bool = True
    paging_wrap_pages: Sightings = 4
    detect_idle_calls: bool = True
    idle_calls: Sightings = 6
    detect_compaction_loop: bool = True
    compaction_repeats: Sightings = 2
    detect_alike_thinking: bool = True
    thinking_turns: Sightings = 4
    thinking_similarity: Annotated[float, Meta(ge=0.1, le=1)] = 0.85
    detect_futile_edits: bool = True
    futile_edits_checks: Sightings = 8
    detect_reread: bool = True
    reread_times: Sightings = 4
    detect_search_spiral: bool = True
    search_tries: Sightings = 3
    detect_long_wait: bool = True
    long_wait_calls: Annotated[int, Meta(ge=2, le=100_000)] = 20

    # The rules across runs.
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
