"""Reads a tool's result: did it fail, is it empty, does it speak of something still running?

The host's flag decides, then an exit code. Only where there is neither do the words at its two ends tell.
"""

import re
from zlib import crc32

from ..seen import checksums, to_bytes
from ..words import results
from .call import NUMBER_MODULUS, CallSummary, ResultSummary, Role
from .job_state import has_ended, is_alive, is_throttled
from .noise import (
    at_edges,
    durations,
    whole_seconds,
    with_bare_ids,
    without_noise,
    without_overflow_file,
    without_positions,
)

# Of a longer result only the two ends are read; the middle counts by its checksum alone.
_END_CHARS = 12_000
_EDGE_BYTES = 200
_SHORT_BYTES = 120
_FORM_BYTES = 800
_MAX_NUMBERS = 16
_MAX_LINES = 500
_WORDS_FROM_THE_END = 3

_DIAGNOSTIC = re.compile(rb"[a-z]+: ")
_WORD = re.compile(rb"\w+|[\x80-\xff]+")


def read_result(
    request: CallSummary, asked: list[bytes], output: str, error: bool | None
) -> tuple[ResultSummary, bytes, list[int]]:
    """The result, its text without noise and, for a read or a search, the checksums of its lines.

    `asked` is the arguments' words.
    """
    text = to_bytes(_ends(output)).lower()
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n")
    text = without_overflow_file(text)
    whole = len(text) <= 2 * _EDGE_BYTES
    edges = text if whole else text[:_EDGE_BYTES] + b"\n" + text[-_EDGE_BYTES:]
    body = results.WRAPPING.sub(b"", edges).strip()
    short = len(body) <= _SHORT_BYTES
    quotes = request.role in (Role.READ, Role.SEARCH, Role.WRITE)  # its result may hold any file's words
    status = results.ALL_WELL.sub(b"", body if short or not quotes else _headline(body))
    empty = not body.strip(b"[]{}()\"' \n") or (short and results.NOTHING.search(body) is not None)
    # A search that finds nothing exits with 1, which many hosts flag as an error.
    found_nothing = request.role is Role.SEARCH and empty and results.FAILURE.search(status) is None
    fact = _outcome(request, edges, error)
    failed = not found_nothing and (_sounds_failed(status, quotes) if fact is None else fact)
    ended = (short or not quotes) and has_ended(request, body if request.shell else edges)
    content = request.role in (Role.READ, Role.SEARCH) and not failed and not empty
    if content:
        text = _unwrapped(text)
        quiet = at_edges(text, lambda edge: without_noise(edge, fruitless=False))
    else:
        quiet = without_noise(text, failed or empty)
    timings = durations(body)
    form, numbers = _form(quiet, asked) if (failed or empty) and len(quiet) <= _FORM_BYTES else (0, ())
    result = ResultSummary(
        exact=hash(text),
        gist=crc32(quiet),
        with_ids=hash(with_bare_ids(body)) if whole and not failed else 0,
        form=form,
        numbers=numbers,
        size=len(text) - len(edges) + len(body),
        timings=hash(tuple(timings)),
        countdown=whole_seconds(timings),
        failed=failed,
        guessed=fact is None,
        plain=failed and (fact or _fails_plainly(status, asked)),
        empty=empty,
        missing=failed and (not body or results.MISSING.search(status) is not None),
        receipt=not failed
        and (not body or (short and not empty and results.CONFIRMS.search(body) is not None)),
        alive=is_alive(request, edges, status, failed, ended),
        under_way=not (failed or ended) and results.UNDER_WAY.search(status) is not None,
        throttled=failed and is_throttled(status),
        ended=ended,
        listing=request.shell and b"\n" in body,
        batch=short and not failed and results.BATCH.search(body) is not None,
    )
    lines = _lines(text if short and b"[" not in body else without_positions(text)) if content else []
    return result, quiet, lines


def _ends(output: str) -> str:
    if len(output) <= 2 * _END_CHARS:
        return output
    middle = crc32(to_bytes(output[_END_CHARS:-_END_CHARS]))
    return f"{output[:_END_CHARS]}\nx{middle:x}x\n{output[-_END_CHARS:]}"


def _headline(body: bytes) -> bytes:
    """The first line, if it is a message and not the start of a listing."""
    line = body.partition(b"\n")[0]
    return line if line == body or results.FAILURE.match(line) or _DIAGNOSTIC.match(line) else b""


def _outcome(request: CallSummary, edges: bytes, error: bool | None) -> bool | None:
    """Did the call fail? None if no fact says."""
    if error is None and (code := results.EXIT.search(edges)):
        error = code[1] != b"0"
    return None if request.hides_exit and not error else error


def _fails_plainly(status: bytes, asked: list[bytes]) -> bool:
    """A word says little if it is counted, quoted from the arguments, in a warning or in mid-sentence."""
    status = results.WARNING.sub(b"", status)
    for found in results.FAILURE.finditer(status):
        before = status[: found.start()].rpartition(b"\n")[2].rpartition(b": ")[2].split()
        after = status[found.end() :].partition(b"\n")[0].partition(b":")[0].split()
        counted = bool(before) and before[-1].isdigit() and len(before[-1]) < 3
        if min(len(before), len(after)) <= _WORDS_FROM_THE_END and not counted and found[0] not in asked:
            return True
    return False


def _sounds_failed(status: bytes, quotes: bool) -> bool:
    if quotes and status[:1].isdigit():  # a numbered line of a file
        return False
    return results.FAILURE.search(status) is not None and b"successfully" not in status


def _form(quiet: bytes, asked: list[bytes]) -> tuple[int, tuple[int, ...]]:
    quoted = set(asked)
    words = [word for word in _WORD.findall(quiet) if word not in quoted]
    numbers = [int(word) % NUMBER_MODULUS for word in words if word.isdigit()]
    form = hash((*(word for word in words if not word.isdigit()), *numbers[_MAX_NUMBERS:]))
    return form, tuple(numbers[:_MAX_NUMBERS])


def _unwrapped(text: bytes) -> bytes:
    return at_edges(text, lambda edge: results.WRAPPING.sub(b"", edge))


def _lines(text: bytes) -> list[int]:
    """A JSON listing often comes on one line, so each of its records counts as a line."""
    lines = text.replace(b"\\n", b"\n").replace(b"},", b"\n").split(b"\n", _MAX_LINES)
    return checksums(filter(None, map(bytes.strip, lines)))
