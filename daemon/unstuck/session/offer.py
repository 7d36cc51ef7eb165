"""A correction's offer, and the agent's answer to it: `unstuck: deliberate`, with a reason of its own."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from unstuck_protocol import Channel

MARKER = re.compile(r"""unstuck[*`"]{0,2}[:：][\s*`"]{0,3}deliberate\b""", re.IGNORECASE)
# How much is read on each side of a marker, and how many of our words in a row there make it an echo.
_AROUND_CHARS = 100
_ECHO_WORDS = 2
_KEPT_CHARS = 2 * _AROUND_CHARS + 32
_MAX_DEPTH = 6
_WORD = re.compile(r"\\[nrt]|([^\W_]+)")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)[^#]{0,200}$|(?:--|;|/\*|<!--|\()\s*$")
_SAID_ALOUD = re.compile(r"""(?:&&|;)?\s*\b(?:echo|printf)\s+(["']?)$|(?:^|\s):\s+(["'])$""")
_JOINER = re.compile(r"&&|;")

Words = tuple[str, ...]


class Offer:
    """Listens for the answer to one message. It holds text only of the response under way."""

    def __init__(self, message: str) -> None:
        ours = list(_surroundings(message))
        self._before = {before for before, _ in ours if len(before) == _ECHO_WORDS}
        self._after = {after for _, after in ours if len(after) == _ECHO_WORDS}
        self._words = {word for before, after in ours for word in before + after}
        self._tails: dict[Channel, str] = {}

    def answered_by(self, text: str) -> bool:
        return any(self._is_own(*words) for words in _surroundings(text))

    def hears(self, channel: Channel, block: str, *, last: bool) -> bool:
        """A marker is judged once, when enough has come on both its sides."""
        tail = self._tails.pop(channel, "")
        text = tail + block
        if not last:
            self._tails[channel] = text[-_KEPT_CHARS:]
        ends = range(len(tail) - _AROUND_CHARS, len(text) + 1 if last else len(text) - _AROUND_CHARS)
        return any(self._is_own(*words) for words in _surroundings(text, ends))

    def would_hear(self, channel: Channel, rest: str) -> bool:
        """As if the response ended here."""
        tails = dict(self._tails)
        heard, self._tails = self.hears(channel, rest, last=True), tails
        return heard

    def _is_own(self, before: Words, after: Words) -> bool:
        adds_words = not self._words.issuperset(before + after)
        return adds_words and before not in self._before and after not in self._after


def _surroundings(text: str, ends: range | None = None) -> Iterator[tuple[Words, Words]]:
    for found in MARKER.finditer(text):
        start, end = found.span()
        if ends is None or end in ends:
            before, after = text[max(start - _AROUND_CHARS, 0) : start], text[end : end + _AROUND_CHARS]
            yield _words(before)[-_ECHO_WORDS:], _words(after)[:_ECHO_WORDS]


def _words(text: str) -> Words:
    return tuple(filter(None, _WORD.findall(text.lower())))


def without_marker(args: object, marked: list[str], depth: int = 0) -> object:
    """The arguments as they would be with no answer in them. Each text that held one is added to `marked`."""
    if isinstance(args, str):
        if "deliberate" not in args.lower() or not MARKER.search(args):
            return args
        if depth == 0 and args.startswith("{"):
            with suppress(ValueError, RecursionError):
                return without_marker(json.loads(args), marked, 1)
        marked.append(args)
        lines = [_unmarked(line) for line in args.split("\n")]
        return "\n".join(line for line in lines if line is not None).strip()
    if depth == _MAX_DEPTH or not isinstance(args, dict | list):
        return args
    known = len(marked)
    items = args.items() if isinstance(args, dict) else enumerate(args)
    cleaned = [(key, old, without_marker(old, marked, depth + 1)) for key, old in items]
    if len(marked) == known:
        return args
    kept = {key: new for key, old, new in cleaned if new is old or new != ""}
    return kept if isinstance(args, dict) else list(kept.values())


def _unmarked(line: str) -> str | None:
    """Takes out the comment or `echo` that holds the marker. None if that was the whole line."""
    if not (found := MARKER.search(line)):
        return line
    start = max(found.start() - 2 * _AROUND_CHARS, 0)
    if opening := _SAID_ALOUD.search(line, start, found.start()):
        quote, rest = opening[1] or opening[2], line[found.end() :]
        rest = rest.partition(quote)[2] if quote else rest
        joiner = _JOINER.search(rest)
        parts = line[: opening.start()].rstrip(), rest[joiner.end() :].lstrip() if joiner else ""
        return " && ".join(filter(None, parts)) or None
    opening = _COMMENT.search(line, start, found.start())
    kept, quote = line[: (opening or found).start()].rstrip(), line[-1]
    # As in `sh -c 'make # ...'`, where the comment ends before the line does.
    return (kept + quote if quote in "'\"" and kept.count(quote) % 2 else kept) or None
