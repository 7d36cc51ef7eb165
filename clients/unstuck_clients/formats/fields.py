"""Reads JSON of no fixed shape. A field of the wrong type counts as missing."""

import json
from datetime import UTC, datetime
from typing import Any, NamedTuple

Record = dict[str, Any]
# Cached tokens are listed only under the names of those who count them beside the input.
_READ = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "prompt_tokens"]
_READ += ["input", "cacheRead", "cacheWrite"]
_YEAR_9000 = 221_845_392_000


class Tokens(NamedTuple):
    """`read` includes what came from the provider's cache."""

    read: int = 0
    written: int = 0

    def plus(self, other: "Tokens | None") -> "Tokens":
        return Tokens(self.read + other.read, self.written + other.written) if other else self

    def since(self, earlier: "Tokens") -> "Tokens":
        return Tokens(self.read - earlier.read, self.written - earlier.written)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def count(value: object) -> int:
    return value if type(value) is int and 0 <= value < 2**53 else 0


def seconds(value: object, per_second: int = 1) -> float | None:
    """A length of time, from a count of seconds or of their parts."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**53:
        return value / per_second
    return None


def moment(value: object) -> float | None:
    """Unix time, from ISO 8601 or from JavaScript's milliseconds."""
    if not isinstance(value, str):
        time = seconds(value, 1000)
    else:
        try:
            written = datetime.fromisoformat(value)
        except ValueError:
            return None
        time = written.replace(tzinfo=written.tzinfo or UTC).timestamp()
    return time if time and 0 < time < _YEAR_9000 else None


def identifier(value: object) -> str:
    return str(value) if isinstance(value, str | int) else ""


def first(record: Record, *keys: str) -> Any:
    """The value of the first key that has one."""
    return next((record[key] for key in keys if record.get(key) is not None), None)


def parsed(text: str | bytes) -> Any:
    """What the text holds if it is JSON, and else the text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def tokens_of(usage: object) -> Tokens | None:
    used = as_record(usage)
    cache = as_record(used.get("cache"))
    read = sum(count(used.get(key)) for key in _READ) + count(cache.get("read")) + count(cache.get("write"))
    written = count(first(used, "output_tokens", "completion_tokens", "output")) + count(used.get("thoughts"))
    return Tokens(read, written) if read or written else None
