"""Takes out of a result what changes on every call without being news: timings, ids and counters."""

import re
from collections.abc import Callable

from ..words import results

_EDGE_BYTES = 400
# A host's note on a file has a whole path in it.
_NOTE_BYTES = 800
# More ids than this in a good result are its content: a listing, not a stamp.
_MAX_IDS = 4

# The patterns for the whole text open in a way that lets the engine skip most of it.
_TIME = re.compile(
    rb"""[0-9](?<![0-9a-z.][0-9])[0-9]*+(?=\ ?[-:.hmnus\xc2])(?:
        -\d\d-\d\d[t ]\d\d:\d\d[\d:.,]*+
      | :\d\d:\d\d(?:[.,]\d++)?
      | (?:\.\d++)?\ ?(?:[mnu]?s|\xc2\xb5s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?)\b
      | [hm]\ ?\d[\dms.]*s\b
    )""",
    re.X,
)
_HEX_AS_H = bytes(ord("h") if chr(byte) in "0123456789abcdef" else ord(" ") for byte in range(256))
_HEX_RUN = re.compile(rb"hhhhhh+")
_ID = re.compile(rb"(?<![0-9a-wyz.])[0-9a-f]++(?:-[0-9a-f]{4,12}+){0,4}(?![g-z])")
_OUT_OF = re.compile(rb"\d(?: of |/)\d")  # in a good result, a count towards a total is progress
_TEMP_PATH = re.compile(rb"/tmp/[\w.-]*(?:tmp|pytest-of-\w+/pytest-)\w+")
_LONG_NUMBER = re.compile(rb"\d{5,}")
_DURATION = re.compile(
    rb"""[0-9](?<![0-9a-z.:][0-9])[0-9]*+(?:(?::\d\d){1,2}(?![:\d])
      | (?:\.\d++)?\ ?(?:[mnu]?s|\xc2\xb5s|[hm]|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?)(?![a-z]))""",
    re.X,
)
_WHOLE = re.compile(rb"(\d{1,6}) ?(s|h|m(?![si])|min)|(?:(\d\d?):)?(\d\d?):(\d\d)")
_SECONDS = {b"s": 1, b"m": 60, b"min": 60, b"h": 3600}
_LETTERS = re.compile(rb"[a-z\x80-\xff]{2}")


def without_noise(text: bytes, fruitless: bool) -> bytes:
    """`text` is in lower case. A result that is nothing but a number or an id comes back whole."""
    quiet = _without_ids(_without_stamps(text), fruitless)
    quiet = at_edges(quiet, lambda edge: _without_labelled(edge, fruitless))
    return quiet if _LETTERS.search(quiet) else text


def without_overflow_file(text: bytes) -> bytes:
    """A host keeps a large result under a new name each time, and gives that name at one of its ends."""
    if len(text) < _EDGE_BYTES:
        return text
    text = results.KEPT_IN_FILE.sub(rb"\1#", text[:_NOTE_BYTES]) + text[_NOTE_BYTES:]
    return text[:-_NOTE_BYTES] + results.KEPT_IN_FILE.sub(rb"\1#", text[-_NOTE_BYTES:])


def with_bare_ids(text: bytes) -> bytes:
    """Takes out only what says that it is noise. An id with no label may name a thing that was worked on."""
    return _without_labelled(_without_stamps(text), fruitless=False)


def _without_stamps(text: bytes) -> bytes:
    return _TEMP_PATH.sub(b"#", _TIME.sub(b"#", text))


def durations(text: bytes) -> list[bytes]:
    return _DURATION.findall(text)


def whole_seconds(timings: list[bytes]) -> int | None:
    """Their sum. A countdown is given in whole units, and how long a call took in fractions."""
    whole = [found for timing in timings if (found := _WHOLE.match(timing))]
    seconds = (
        int(it[1]) * _SECONDS[it[2]] if it[1] else int(it[3] or 0) * 3600 + int(it[4]) * 60 + int(it[5])
        for it in whole
    )
    return sum(seconds) if whole else None


def without_positions(page: bytes) -> bytes:
    """A page names its own place and the next one at its edges; its content lies between."""
    return at_edges(page, lambda edge: results.POSITION.sub(b"#", edge))


def at_edges(text: bytes, change: Callable[[bytes], bytes]) -> bytes:
    """Applies a costly `change` only where headers and summaries stand, cutting between lines if it can."""
    if len(text) <= 2 * _EDGE_BYTES:
        return change(text)
    start = text.rfind(b"\n", _EDGE_BYTES // 2, _EDGE_BYTES) + 1 or _EDGE_BYTES
    end = text.find(b"\n", -_EDGE_BYTES, -_EDGE_BYTES // 2) + 1 or len(text) - _EDGE_BYTES
    return change(text[:start]) + text[start:end] + change(text[end:])


def _without_ids(text: bytes, fruitless: bool) -> bytes:
    kept, ids, end = [], set(), 0
    for run in _HEX_RUN.finditer(text.translate(_HEX_AS_H)):
        found = _ID.match(text, run.start()) if run.start() >= end else None
        if found and not found[0].isdigit() and not _stands_alone(text, found):
            ids.add(found[0])
            if len(ids) > _MAX_IDS and not fruitless:
                return text
            kept.append(text[end : found.start()])
            end = found.end()
    return b"#".join([*kept, text[end:]])


def _stands_alone(text: bytes, found: re.Match[bytes]) -> bool:
    """An id on a line of its own was printed because someone asked for it."""
    return (
        text[max(found.start() - 1, 0) : found.start()] in b"\n"
        and text[found.end() : found.end() + 1] in b"\n"
    )


def _without_labelled(text: bytes, fruitless: bool) -> bytes:
    quiet, count = results.LABELLED.subn(rb"\1#", text)
    if fruitless:
        return _LONG_NUMBER.sub(b"#", quiet)
    return quiet if count <= _MAX_IDS and not _OUT_OF.search(text) else text
