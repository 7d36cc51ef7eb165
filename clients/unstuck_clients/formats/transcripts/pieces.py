"""Recognises a file's format by its first lines, and cuts it into pieces that can be read apart."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from unstuck_protocol.envelope import RpcError
from unstuck_protocol.framing import Headers

from ..fields import as_records, parsed
from . import traffic
from .reading import MIB
from .registry import holds_run, log_format, unknown_format
from .run import NoConversation, Note, Unreadable

MAX_RUN_BYTES = 512 * MIB
SQLITE = b"SQLite format 3\0"
_HEAD_BYTES = MIB // 4
_HEAD_LINES = 1000
# Besides these, a piece's format is the name of a log's.
RUN_A_LINE, DOCUMENT, TEXT = "run a line", "document", "text"

_OPENS_AS_JSON = re.compile(rb'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[\[\]]|\{\s*(?:["}]|$)|$))')
_OPENS_WITH_HEADERS = re.compile(rb"\s*(?:content-type:[^\n]*\n)?content-length:", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Piece:
    format: str
    data: bytes
    first_line: int = 1


Part = Piece | Note | Unreadable


def split(blocks: Iterator[bytes], *, may_be_text: bool) -> Iterator[Part]:
    """What came before a break in the file is still read, and the break is reported after it."""
    breaks: list[Unreadable] = []

    def until_break() -> Iterator[bytes]:
        try:
            yield from blocks
        except Unreadable as error:
            breaks.append(Unreadable(str(error)))

    try:
        for piece in _split(until_break(), may_be_text):
            if not (breaks and isinstance(piece, Piece) and piece.format in (DOCUMENT, TEXT)):
                yield piece
    except Unreadable as error:
        breaks.append(error)
    yield from breaks[:1]


def _split(blocks: Iterator[bytes], may_be_text: bool) -> Iterator[Part]:
    head = _head(blocks)
    blocks = chain([head], blocks)
    if not head.strip():
        raise NoConversation("no steps found: it is empty")
    if b"}\r{" in head and b"\n" not in head:
        raise Unreadable("its lines end in a bare carriage return; save it with LF or CRLF")
    if head.startswith(SQLITE):
        raise Unreadable("it is a database, which cannot be read from a pipe or an archive; give its path")
    if _OPENS_WITH_HEADERS.match(head):
        yield from _sessions(blocks, headers=True)
        return
    format = _format_of(head, may_be_text)
    if format == "traffic":
        yield from _sessions(blocks, headers=False)
    elif format == RUN_A_LINE:
        line = 1
        for block in blocks:
            yield Piece(format, block, line)
            line += block.count(b"\n")
    else:
        yield Piece(format, _whole(blocks))


def _head(blocks: Iterator[bytes]) -> bytes:
    head = b""
    for block in blocks:
        head += block
        if len(head) >= _HEAD_BYTES:
            break
    return head


def _format_of(head: bytes, may_be_text: bool) -> str:
    lines = list(islice(filter(None, map(bytes.strip, io.BytesIO(head))), _HEAD_LINES))
    whole = [line for line in lines if line[:1] + line[-1:] in (b"{}", b"[]") and _OPENS_AS_JSON.match(line)]
    # A host's warnings may stand among its records; a text may quote a record or two.
    if whole and (whole[0] is lines[0] or 2 * len(whole) >= len(lines)):
        if format := next(filter(None, map(_format_of_line, whole)), None):
            return format
        if len(whole) > 1 and whole[0] is lines[0] and parsed(whole[0]) is not whole[0]:
            raise unknown_format(list(map(parsed, whole)))
    if _OPENS_AS_JSON.match(head):
        return DOCUMENT
    if b"\0" in head:
        raise Unreadable("it is neither text nor JSON in UTF-8")
    if not may_be_text:
        # Enough to show a code fence or a comment, and too little of a secret.
        raise Unreadable(f"it is not JSON: it opens with {lines[0][:3].decode(errors='replace')!r}")
    return TEXT


def _format_of_line(line: bytes) -> str | None:
    record = parsed(line)
    if isinstance(record, list) and any(map(traffic.recognises, as_records(record[:1]))):
        return "traffic"
    format = log_format(record) if isinstance(record, dict) else None
    return format or (RUN_A_LINE if holds_run(record) else None)


def is_cut_off(line: bytes) -> bool:
    """Is it JSON that ends too soon, and has nothing else wrong with it?"""
    try:
        json.loads(line.rstrip().decode())
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated") or "}" not in error.doc[error.pos :]
    except UnicodeDecodeError as error:
        return error.end == len(error.object)
    except (ValueError, RecursionError):
        pass
    return False


def too_large(size: int) -> Unreadable | None:
    return Unreadable(f"one run is larger than {MAX_RUN_BYTES // MIB} MiB") if size > MAX_RUN_BYTES else None


def _whole(blocks: Iterator[bytes]) -> bytes:
    whole = io.BytesIO()
    for block in blocks:
        if refusal := too_large(whole.tell() + len(block)):
            raise refusal
        whole.write(block)
    return whole.getvalue()


def _sessions(blocks: Iterator[bytes], *, headers: bool) -> Iterator[Part]:
    cut_off = False

    def lines() -> Iterator[bytes]:
        nonlocal cut_off
        for block in blocks:
            *whole, last = block.split(b"\n")
            cut_off = bool(last.strip()) and is_cut_off(last)
            # The daemon's log may stand among the messages.
            yield from filter(_OPENS_AS_JSON.match, whole if cut_off else [*whole, last])

    def frames() -> Iterator[bytes | RpcError]:
        nonlocal cut_off
        framing = Headers()
        for block in blocks:
            yield from framing.feed(block)
        cut_off = bool(framing.finish())

    for session in traffic.sessions_of(frames() if headers else lines()):
        yield session if isinstance(session, Unreadable) else Piece("traffic", session)
    if cut_off:
        yield Note("the last message is cut off and was left out")
