"""Takes out of a result what changes on every call without being news: timings, ids and counters."""

import re

_EDGE_BYTES = 400
# More ids than this in a good result are its content: a listing, not a stamp.
_MAX_IDS = 4

# Each pattern opens with a character class, which lets the engine skip most of the text.
_TIME = re.compile(
    rb"""[0-9](?<![0-9a-z.][0-9])[0-9]*+(?:
        -\d\d-\d\d[t ]\d\d:\d\d[\d:.,]*+
      | :\d\d:\d\d(?:[.,]\d++)?
      | (?:\.\d++)?\ ?(?:[mnu]?s|\xc2\xb5s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?)\b
      | [hm]\ ?\d[\dms.]*s\b
    )""",
    re.X,
)
_ID = re.compile(rb"[0-9a-f](?<![0-9a-wyz.][0-9a-f])[0-9a-f]{5,}+(?:-[0-9a-f]{4,12}+){0,4}(?![g-z])")
_LABELLED = re.compile(
    rb"""(?<![a-z])(
        (?:attempts?|retry|retries|try|tries|poll|check|request|req|call|run|iteration|tick|seq|counter
          |[a-z]*id|ref|trace|nonce|agent|job|session|seed|ts|time(?:stamp)?|elapsed|duration|took|latency|uptime)
        (?:_[a-z]{1,12})?["']?[ :=\#_-]{1,3}["']?
    )[a-z_-]{0,24}+\d[\w.:-]*+(?!%)""",
    re.X,
)
_TEMP_PATH = re.compile(rb"/tmp/[\w.-]*(?:tmp|pytest-of-\w+/pytest-)\w+")
_LONG_NUMBER = re.compile(rb"\d{5,}")
_POSITION = re.compile(rb"""(?:page|offset|cursor|token|next)(?:_[a-z]{1,12})?["']?[ :=]{1,3}["']?[\w=-]+""")
_LETTERS = re.compile(rb"[a-z\x80-\xff]{2}")


def without_noise(text: bytes, fruitless: bool) -> bytes:
    """`text` is in lower case. A result that is nothing but a number or an id comes back whole."""
    quiet = _TEMP_PATH.sub(b"#", _TIME.sub(b"#", text))
    ids = [found for found in _ID.findall(quiet) if not found.isalpha() and not found.isdigit()]
    if ids and (fruitless or len(set(ids)) <= _MAX_IDS):
        quiet = _ID.sub(_mask_id, quiet)
    if len(quiet) <= 2 * _EDGE_BYTES:
        quiet = _without_labelled(quiet, fruitless)
    else:
        head, middle, tail = quiet[:_EDGE_BYTES], quiet[_EDGE_BYTES:-_EDGE_BYTES], quiet[-_EDGE_BYTES:]
        quiet = _without_labelled(head, fruitless) + middle + _without_labelled(tail, fruitless)
    return quiet if _LETTERS.search(quiet) else text


def without_positions(page: bytes) -> bytes:
    """A page names its own place and the next one at its edges; its content lies between."""
    if len(page) <= 2 * _EDGE_BYTES:
        return _POSITION.sub(b"#", page)
    head, middle, tail = page[:_EDGE_BYTES], page[_EDGE_BYTES:-_EDGE_BYTES], page[-_EDGE_BYTES:]
    return _POSITION.sub(b"#", head) + middle + _POSITION.sub(b"#", tail)


def _mask_id(found: re.Match[bytes]) -> bytes:
    return found[0] if found[0].isdigit() else b"#"


def _without_labelled(text: bytes, fruitless: bool) -> bytes:
    quiet, count = _LABELLED.subn(rb"\1#", text)
    if fruitless:
        return _LONG_NUMBER.sub(b"#", quiet)
    return quiet if count <= _MAX_IDS else text
