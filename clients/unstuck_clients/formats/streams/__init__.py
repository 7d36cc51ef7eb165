"""Translates what headless agents print into protocol reports. `scan` and `run` share it."""

from collections.abc import Sequence
from functools import cache
from types import ModuleType

from ... import hosts
from .protocol import ProtocolStream
from .translator import Translator

__all__ = ["Translator", "recognise", "recognise_live"]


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


def recognise_live(record: object, since: float) -> Translator | None:
    """The same for a program that has been running on this machine since then."""
    for module in _live():
        if isinstance(record, dict) and module.TRANSLATOR.recognises(record):
            live: Translator = module.TRANSLATOR(since)
            return live
    return recognise([record])


@cache
def _live() -> list[ModuleType]:
    return list(hosts.each("live").values())
