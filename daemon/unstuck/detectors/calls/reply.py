"""Reads a tool's result: did it fail, is it empty, does it speak of something still running?

Many transcripts carry no error flag, so the words at a result's two ends have to tell.
"""

import re
from zlib import crc32

from .call import NUMBER_MODULUS, Reply, Request, Role
from .noise import at_edges, without_noise, without_positions
from .seen import checksums, to_bytes
from .signs import any_word, has_ended, is_alive, is_throttled

# Of a longer result only the two ends are read; the middle counts by its checksum alone.
_END_CHARS = 12_000
_EDGE_BYTES = 200
_SHORT_BYTES = 120
_FORM_BYTES = 800
_MAX_NUMBERS = 16
_MAX_LINES = 500

_EXIT = re.compile(rb"(?:exit(?:ed)?(?: with)?|return)[ _]?(?:code|status)\W{0,3}?(-?\d+)")
# What hosts put round a command's output.
_WRAPPING = re.compile(
    rb"""<returncode>-?\d+|</?[a-z_]+>|\(empty\)|^\{"output":|,\ ?"metadata":\ ?\{"exit_code[^}]*\}\}
      |^(?:process\ |command\ )?exit(?:ed\ with)?\ code:?\ -?\d+$
      |\(no\ output\)|^(?:output|stdout|stderr):|^[a-z ]+:\ \(none\)
      |^(?:wall\ time|chunk\ id|command|directory|process\ group\ pgid|original\ token\ count):.*""",
    re.X | re.M,
)
_COUNTED = rb"(?:\w*errors?|fail\w*|rejected|invalid|missing|unknown|running|pending|queued|remaining)"
_ALL_WELL = re.compile(
    rb"""\b(?:(?:0|no|zero|without|not)\ (?:\w+\ )?%b|%b["']?[:=]\ ?(?:0|null|none|false|\[\]|""))"""
    % (_COUNTED, _COUNTED),
    re.X,
)
_MISSING_WORDS = r"not\ found|no\ such|does(?:\ not|n't)\ exist|404|enoent"
_MISSING = any_word(_MISSING_WORDS)
_FAILURE = any_word(
    rf"""[a-z]*errors?|[a-z]*exception|err|fail(?:ed|ing|ures?|s)?|fatal|panic|traceback
      |denied|refused|rejected
      |forbidden|unauthori[sz]ed|unavailable|invalid|unknown|unrecogni[sz]ed|unsupported
      |cannot|can't|unable\ to
      |could(?:\ not|n't)|timed\ out|not\ (?:allowed|permitted)|missing|expired|exceeded|too\ many\ requests
      |{_MISSING_WORDS}"""
)
_NOTHING = any_word(
    r"""no\ (?:\w+\ )?(?:match\w*|results?|files?|findings?|hits|output|changes?
        |rows|items|messages|content|luck)
      |no\ [\w ]{1,30}\ found|nothing|none\ found|(?:found\ )?0\ (?:match\w*|results?|hits|rows)
      |empty|unchanged|did(?:\ not|n't)\ find|(?:results|items|matches|hits)"?:\ ?\[\]"""
)
_CONFIRMS = any_word(r"ok|okay|done|true|success\w*|[a-z]{2,}ed|sent|written|set|screenshot|image")
_BATCH = re.compile(
    rb"""\b(?:(?:delet|updat|remov|purg|migrat|mov|archiv)ed?|(?:process|import|backfill)ed)\W{1,3}[1-9]\d
      |\d\d\ (?:rows|records|items)\ (?:affected|deleted|updated|processed|migrated)""",
    re.X,
)
_DIAGNOSTIC = re.compile(rb"[a-z]+: ")
_WORD = re.compile(rb"[\w\x80-\xff]+")


def read_reply(request: Request, asked: list[bytes], result: str, error: bool) -> tuple[Reply, list[int]]:
    """The reply and, for a read or a search, the checksums of its lines. `asked` is the arguments' words."""
    text = to_bytes(_ends(result)).lower().replace(b"\r\n", b"\n")
    edges = text if len(text) <= 2 * _EDGE_BYTES else text[:_EDGE_BYTES] + b"\n" + text[-_EDGE_BYTES:]
    body = _WRAPPING.sub(b"", edges).strip()
    short = len(body) <= _SHORT_BYTES
    quotes = request.role in (Role.READ, Role.SEARCH, Role.WRITE)  # its result may hold any file's words
    status = _ALL_WELL.sub(b"", body if short or not quotes else _headline(body))
    empty = not body.strip(b"[]{}()\"' \n") or (short and _NOTHING.search(body) is not None)
    # A search that finds nothing exits with 1, which many hosts flag as an error.
    found_nothing = request.role is Role.SEARCH and empty and _FAILURE.search(status) is None
    failed = not found_nothing and (error or _failed(edges, status, quotes))
    ended = (short or not quotes) and has_ended(request, body if request.shell else edges)
    content = request.role in (Role.READ, Role.SEARCH) and not failed and not empty
    if content:
        text = _unwrapped(text)
        quiet = at_edges(text, lambda edge: without_noise(edge, fruitless=False))
    else:
        quiet = without_noise(text, failed or empty)
    form, numbers = _form(quiet, asked) if (failed or empty) and len(quiet) <= _FORM_BYTES else (0, ())
    reply = Reply(
        exact=hash(text),
        gist=crc32(quiet),
        form=form,
        numbers=numbers,
        failed=failed,
        empty=empty,
        missing=failed and (not body or _MISSING.search(status) is not None),
        receipt=not failed and (not body or (short and not empty and _CONFIRMS.search(body) is not None)),
        alive=is_alive(request, edges, status, failed, ended),
        throttled=failed and is_throttled(status),
        ended=ended,
        listing=request.shell and b"\n" in body,
        batch=short and not failed and _BATCH.search(body) is not None,
    )
    return reply, _lines(text if short and b"[" not in body else without_positions(text)) if content else []


def _ends(result: str) -> str:
    if len(result) <= 2 * _END_CHARS:
        return result
    middle = crc32(to_bytes(result[_END_CHARS:-_END_CHARS]))
    return f"{result[:_END_CHARS]}\nx{middle}x\n{result[-_END_CHARS:]}"


def _headline(body: bytes) -> bytes:
    """The first line, if it is a message and not the start of a listing."""
    line = body.partition(b"\n")[0]
    return line if line == body or _FAILURE.match(line) or _DIAGNOSTIC.match(line) else b""


def _failed(edges: bytes, status: bytes, quotes: bool) -> bool:
    if code := _EXIT.search(edges):
        return code[1] != b"0"
    if quotes and status[:1].isdigit():  # a numbered line of a file
        return False
    return _FAILURE.search(status) is not None and b"successfully" not in status


def _form(quiet: bytes, asked: list[bytes]) -> tuple[int, tuple[int, ...]]:
    quoted = set(asked)
    words = [word for word in _WORD.findall(quiet) if word not in quoted]
    numbers = [int(word) % NUMBER_MODULUS for word in words if word.isdigit()]
    form = hash((*(word for word in words if not word.isdigit()), *numbers[_MAX_NUMBERS:]))
    return form, tuple(numbers[:_MAX_NUMBERS])


def _unwrapped(text: bytes) -> bytes:
    return at_edges(text, lambda edge: _WRAPPING.sub(b"", edge))


def _lines(text: bytes) -> list[int]:
    """A JSON listing often comes on one line, so each of its records counts as a line."""
    lines = text.replace(b"\\n", b"\n").replace(b"},", b"\n").split(b"\n", _MAX_LINES)
    return checksums(filter(None, map(bytes.strip, lines)))
