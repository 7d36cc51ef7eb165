"""Durations as people type and read them."""

import re

_UNIT_S = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_TYPED = re.compile(r"(?:\d{1,9}(?:\.\d{1,9})?[hms]){1,3}", re.IGNORECASE | re.ASCII)


def parse_duration(word: str) -> float | None:
    """`30s`, `5m`, `1h` or `1h30m`, in seconds. A number without its unit is not a duration."""
    if not _TYPED.fullmatch(word):
        return None
    return sum(float(number) * _UNIT_S[unit] for number, unit in re.findall(r"([\d.]+)(.)", word.lower()))


def spoken(seconds: float) -> str:
    """The two largest units, as in `1h 5m`."""
    if seconds < 10:
        return f"{round(seconds, 2):g}s"
    left, parts = round(seconds), []
    for unit, size in _UNIT_S.items():
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts[:2])
