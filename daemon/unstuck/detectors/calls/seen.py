"""A bounded memory of what has been seen, as 32-bit checksums."""

from collections.abc import Iterable
from zlib import crc32

_BUCKET_BYTES = 256
_MAX_COUNT = 2


def checksums(items: Iterable[bytes]) -> list[int]:
    """The distinct checksums, in order. Unlike `hash`, they are the same in every process."""
    return list(dict.fromkeys(map(crc32, items)))


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class Seen:
    """Holds about `capacity` checksums in 5 bytes each, where a set takes 90. The oldest go first."""

    def __init__(self, capacity: int) -> None:
        self._size = capacity * 4 // _BUCKET_BYTES
        self._buckets: dict[int, bytes] = {}

    def add(self, checksum: int) -> int:
        """Record a sighting, and return how many came before it: 0, 1, or 2 for more."""
        index = checksum % self._size
        bucket = self._buckets.get(index, b"")
        tag = checksum.to_bytes(4)
        count = bucket.count(tag)
        if count < _MAX_COUNT:
            self._buckets[index] = bucket[4 - _BUCKET_BYTES :] + tag
        return count

    def add_all(self, checksums: Iterable[int]) -> list[int]:
        return list(map(self.add, checksums))
