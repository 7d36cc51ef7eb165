"""Settings of the rules that read tool calls. Each count is what `balanced` needs."""

from typing import Annotated

from msgspec import Meta

from .settings_stream import StreamSettings

Sightings = Annotated[int, Meta(ge=2, le=20)]


class CallSettings(StreamSettings, frozen=True, kw_only=True):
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
