"""Reads a file in blocks of whole lines, unpacking it if need be, within the limits."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from .run import Unreadable

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MIB = 1024 * 1024
MAX_LINE_BYTES = 128 * MIB
# Each stretch of a compressed file may expand to this much. Real transcripts expand 5 to 30 times.
_STRETCH_BYTES = MIB // 2
MAX_EXPANDED_BYTES = 128 * MIB
_CHUNK_BYTES = MIB // 4
_MAGIC_BYTES = 16
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"


class Source(io.RawIOBase):
    """Counts the bytes taken from a file or a pipe, and shows its first few beforehand."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.magic = self._unread = file.read(_MAGIC_BYTES)
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        data += self._file.read(len(buffer) - len(data))
        buffer[: len(data)] = data
        self.taken += len(data)
        return len(data)


def read_blocks(source: Source) -> Iterator[bytes]:
    """Only the last block can end without a newline."""
    partial: list[bytes] = []
    held = 0
    try:
        for number, chunk in enumerate(_chunks(source)):
            if number == 0:
                chunk = _without_bom(chunk)
            end = chunk.rfind(b"\n") + 1
            if held + (chunk.find(b"\n") if end else len(chunk)) > MAX_LINE_BYTES:
                raise Unreadable(f"a line is longer than {MAX_LINE_BYTES // MIB} MiB; reading stopped there")
            if end:
                block = b"".join([*partial, chunk[:end]])
                partial, held = [], 0
                yield block
            partial.append(chunk[end:])
            held += len(chunk) - end
    except EOFError:
        raise Unreadable("the compressed data is cut off; reading stopped there") from None
    except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        raise Unreadable(f"the compressed data is damaged ({error})") from None
    if held:
        yield b"".join(partial)


def _without_bom(chunk: bytes) -> bytes:
    if chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable("it is saved as UTF-16; save it as UTF-8")
    return chunk.removeprefix(codecs.BOM_UTF8)


def _chunks(source: Source) -> Iterator[bytes]:
    if source.magic.startswith(_GZIP):
        return _unpack(gzip.GzipFile(fileobj=source), source)
    if source.magic.startswith(_ZSTD):
        return _unpack(zstd.ZstdFile(source), source)
    return iter(lambda: source.read(_CHUNK_BYTES), b"")


def _unpack(file: io.BufferedIOBase, source: Source) -> Iterator[bytes]:
    """Holds each stretch back until it has proved sane, so that nothing of a bomb is worked on."""
    held = bytearray()
    start = 0
    cut_off: EOFError | None = None
    while True:
        try:
            chunk = file.read1(_CHUNK_BYTES)
        except EOFError as error:
            chunk, cut_off = b"", error
        held += chunk
        if len(held) > MAX_EXPANDED_BYTES:
            times = MAX_EXPANDED_BYTES // _STRETCH_BYTES
            raise Unreadable(f"it expands more than {times} times; if that is right, unpack it first")
        if not chunk or source.taken - start >= _STRETCH_BYTES:
            yield from (bytes(held[at : at + _CHUNK_BYTES]) for at in range(0, len(held), _CHUNK_BYTES))
            held, start = bytearray(), source.taken
        if cut_off:
            raise cut_off
        if not chunk:
            return
