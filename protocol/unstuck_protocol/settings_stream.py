"""Settings of the rules that read one streamed response."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class StreamSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    sensitivity: Literal["cautious", "balanced", "eager"] = "balanced"
    literal_rules: bool = False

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
