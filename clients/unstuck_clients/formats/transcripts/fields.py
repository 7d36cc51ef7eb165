"""Reads JSON of no fixed shape. A field of the wrong type counts as missing."""

import json
from typing import Any

from ..streams.translator import Record, as_record
from .run import Tokens


def count(value: object) -> int:
    return value if type(value) is int and 0 <= value < 2**53 else 0


def identifier(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def first(record: Record, *keys: str) -> Any:
    """The value of the first key that has one."""
    return next((record[key] for key in keys if record.get(key) is not None), None)


def parsed(text: str) -> Any:
    """What the text holds if it is JSON, and else the text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def tokens_of(usage: object) -> Tokens | None:
    """Anthropic, Pi and opencode count the cache beside the input; OpenAI and Gemini count it within."""
    used = as_record(usage)
    cache = as_record(used.get("cache"))
    read = sum(
        count(used.get(key))
        for key in (
            *("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"),
            *("prompt_tokens", "input", "cacheRead", "cacheWrite"),
        )
    )
    read += count(cache.get("read")) + count(cache.get("write"))
    written = count(first(used, "output_tokens", "completion_tokens", "output")) + count(used.get("thoughts"))
    return Tokens(read, written) if read or written else None
