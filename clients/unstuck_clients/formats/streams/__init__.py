"""Translates what headless agents print into protocol reports. `scan` and `run` share it."""

from collections.abc import Sequence

from ...hosts.claude_code.stream import ClaudeCodeStream
from ...hosts.codex.stream import CodexStream
from ...hosts.gemini.stream import GeminiStream
from ...hosts.pi.stream import PiStream
from .protocol import ProtocolStream
from .translator import Translator

__all__ = ["Translator", "recognise"]

_FORMATS = (ClaudeCodeStream, CodexStream, GeminiStream, PiStream, ProtocolStream)


def recognise(records: Sequence[object]) -> Translator | None:
    """A new translator for the stream that opens with these records. It has not been fed them."""
    for record in records:
        for stream in _FORMATS:
            if isinstance(record, dict) and stream.recognises(record):
                return stream()
    return None
