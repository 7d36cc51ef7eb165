"""Settings of the rules that read finished runs."""

from typing import Annotated

from msgspec import Meta

from .settings_calls import CallSettings


class RunSettings(CallSettings, frozen=True, kw_only=True):
    window_runs: Annotated[int, Meta(ge=2, le=100)] = 12
