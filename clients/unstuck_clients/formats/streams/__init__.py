"""Translates what headless agents print into protocol reports. `scan` and `run` share it."""

from collections.abc import Sequence
from functools import cache

from ... import hosts
from .protocol import ProtocolStream
from .translator import Translator

__all__ = ["Translator", "recognise", "when_live"]


@cache
def _translators() -> list[type[Translator]]:
    return [*(module.TRANSLATOR for module in hosts.each("stream").values()), ProtocolStream]


def recognise(records: Sequence[object]) -> Translator | None:
    """A new translator for the stream that opens with these records. It has not been fed them."""
    for record in records:
        for translator in _translators():
            if isinstance(record, dict) and translator.recognises(record):
                return translator()
    return None


def when_live(translator: Translator, since: float) -> Translator:
    """The translator for a program that has been running on this machine since then."""
    if translator.format not in hosts.names("live"):
        return translator
    live: Translator = hosts.load(translator.format, "live").TRANSLATOR(since)
    return live
