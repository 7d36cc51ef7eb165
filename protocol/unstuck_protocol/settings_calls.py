"""Settings of the rules that read tool calls."""

from typing import Annotated

from msgspec import Meta

from .settings_stream import StreamSettings


class CallSettings(StreamSettings, frozen=True, kw_only=True):
    window_turns: Annotated[int, Meta(ge=2, le=100)] = 10
