"""A bounded memory of what has been seen, as 32-bit checksums."""

from collections.abc import Iterable
from zlib import crc32

_BUCKET_BYTES = 256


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

    def is_new(self, checksum: int) -> bool:
        """Records a sighting, and tells whether it is the first."""
        index = checksum % self._size
        bucket = self._buckets.get(index, b"")
        tag = checksum.to_bytes(4)
        if tag in bucket:
            return False
        self._buckets[index] = bucket[4 - _BUCKET_BYTES :] + tag
        return True

    def count_new(self, checksums: Iterable[int]) -> int:
        return sum(map(self.is_new, checksums))
