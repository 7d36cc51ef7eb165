"""Translates what headless agents print into protocol reports. `scan` and `run` share it."""

from collections.abc import Sequence

from .claude_code import ClaudeCodeStream
from .codex import CodexStream
from .gemini import GeminiStream
from .pi import PiStream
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
