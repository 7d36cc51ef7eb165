"""Settings of the rules that read one streamed response."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class StreamSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    sensitivity: Literal["cautious", "balanced", "eager"] = "balanced"
    literal_rules: bool = False

    window_words: Annotated[int, Meta(ge=4, le=2000)] = 96
    repeats: Annotated[int, Meta(ge=2, le=20)] = 3
    matched_windows: Annotated[int, Meta(ge=1, le=20)] = 3
