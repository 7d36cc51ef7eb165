"""Every setting, in one flat namespace, so that a file, a flag and `key=value` spell it alike."""

from typing import Annotated, Literal

from msgspec import Meta

from .events import Action
from .rule_settings import RuleSettings

_WEEK_S = 7 * 24 * 3600

Count = Annotated[int, Meta(ge=0, le=1_000_000)]
Seconds = Annotated[float, Meta(ge=0, le=_WEEK_S)]
Delay = Annotated[float, Meta(ge=0.01, le=_WEEK_S)]
Pattern = Annotated[str, Meta(min_length=1, max_length=1000)]
Patterns = Annotated[tuple[Pattern, ...], Meta(max_length=32)]


class Settings(RuleSettings, frozen=True, kw_only=True, forbid_unknown_fields=True):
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
    may_repeat: Patterns = ()
    labels: bool = False

    journal: bool = True
    journal_labels: bool = False

    # Only the user's own file and flags can give it. A host can only silence it, with an empty one.
    notify_command: str | tuple[str, ...] | None = None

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

    # What several rules share.
    window_words: Annotated[int, Meta(ge=4, le=2000)] = 96
    matched_windows: Annotated[int, Meta(ge=1, le=20)] = 3
    data_chars: Annotated[int, Meta(ge=512, le=100_000_000)] = 6144
    window_turns: Annotated[int, Meta(ge=2, le=100)] = 10
    window_runs: Annotated[int, Meta(ge=2, le=100)] = 12
