"""Written by `make generate` from the rules, whose files explain each setting."""

from typing import Annotated

from msgspec import Meta, Struct


class RuleSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    detect_flood: bool = True
    flood_chars: Annotated[int, Meta(ge=512, le=100000000)] = 4608
    detect_runaway_argument: bool = True
    runaway_chars: Annotated[int, Meta(ge=512, le=100000000)] = 4096
    detect_period: bool = True
    detect_passage: bool = True
    repeats: Annotated[int, Meta(ge=2, le=20)] = 3
    detect_counter: bool = True
    counter_words: Annotated[int, Meta(ge=50, le=1000000)] = 500
    detect_circling: bool = True
    circling_words: Annotated[int, Meta(ge=100, le=1000000)] = 600
    detect_compaction_loop: bool = True
    compaction_repeats: Annotated[int, Meta(ge=2, le=20)] = 2
    detect_alike_thinking: bool = True
    thinking_turns: Annotated[int, Meta(ge=2, le=20)] = 4
    thinking_similarity: Annotated[float, Meta(ge=0.1, le=1)] = 0.85
    detect_futile_edits: bool = True
    futile_edits_checks: Annotated[int, Meta(ge=2, le=20)] = 8
    detect_reread: bool = True
    reread_times: Annotated[int, Meta(ge=2, le=20)] = 4
    detect_search_spiral: bool = True
    search_tries: Annotated[int, Meta(ge=2, le=20)] = 3
    detect_long_wait: bool = True
    long_wait_calls: Annotated[int, Meta(ge=2, le=100000)] = 20
    detect_busy_poll: bool = True
    busy_poll_calls: Annotated[int, Meta(ge=2, le=100000)] = 36
    detect_returning_failure: bool = True
    returning_failures: Annotated[int, Meta(ge=2, le=20)] = 6
    detect_lost_edits: bool = True
    lost_edits: Annotated[int, Meta(ge=2, le=20)] = 6
    detect_edit_undo: bool = True
    edit_undo_repeats: Annotated[int, Meta(ge=2, le=20)] = 3
    detect_call_cycle: bool = True
    call_repeats: Annotated[int, Meta(ge=2, le=20)] = 4
    cycle_repeats: Annotated[int, Meta(ge=2, le=20)] = 3
    cycle_max_calls: Annotated[int, Meta(ge=1, le=16)] = 8
    detect_idle_calls: bool = True
    idle_calls: Annotated[int, Meta(ge=2, le=20)] = 6
    detect_same_error: bool = True
    same_error_tries: Annotated[int, Meta(ge=2, le=20)] = 5
    detect_paging_wrap: bool = True
    paging_wrap_pages: Annotated[int, Meta(ge=2, le=20)] = 4
    detect_no_progress: bool = True
    no_progress_calls: Annotated[int, Meta(ge=2, le=20)] = 6
    detect_stale_calls: bool = True
    stale_calls: Annotated[int, Meta(ge=2, le=12)] = 7
    detect_waiting_runs: bool = True
    waiting_runs: Annotated[int, Meta(ge=2, le=100)] = 12
    detect_repeated_run_error: bool = True
    run_error_repeats: Annotated[int, Meta(ge=2, le=100)] = 3
    detect_empty_runs: bool = True
    empty_runs: Annotated[int, Meta(ge=2, le=100)] = 3
    detect_outcome_cycle: bool = True
    outcome_repeats: Annotated[int, Meta(ge=2, le=100)] = 3
    outcome_cycle_max: Annotated[int, Meta(ge=1, le=20)] = 4
    detect_repeated_actions: bool = True
    action_runs: Annotated[int, Meta(ge=2, le=100)] = 4
    action_overlap: Annotated[float, Meta(gt=0, le=1)] = 0.85
    detect_idle_promises: bool = True
    promise_runs: Annotated[int, Meta(ge=2, le=100)] = 3
    detect_repeated_blocker: bool = True
    blocker_runs: Annotated[int, Meta(ge=2, le=100)] = 4
