"""Reads the escapes in streamed JSON, so that a file in a tool's argument looks as it would in a reply."""

import json
import re

_CODE_POINTS = re.compile(r"\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*")
_UNFINISHED = re.compile(r"\\(?:u[0-9a-fA-F]{0,3})?\Z")
_LONGEST_UNFINISHED = 5


def _decode(escapes: re.Match[str]) -> str:
    text: str = json.loads(f'"{escapes[0]}"')
    return text


def unescape(raw: str) -> tuple[str, str]:
    """Return the text, and the start of an escape that the next block will finish."""
    # A real backslash must not start an escape; as a slash it still separates words and the parts of a path.
    text = raw.replace("\\\\", "/")
    unfinished = _UNFINISHED.search(text, len(text) - _LONGEST_UNFINISHED)
    if unfinished:
        text = text[: unfinished.start()]
    text = text.replace("\\n", "\n").replace('\\"', '"')
    if "\\" in text:
        text = _CODE_POINTS.sub(_decode, text.replace("\\t", "\t").replace("\\r", "\r"))
    return text, unfinished[0] if unfinished else ""
