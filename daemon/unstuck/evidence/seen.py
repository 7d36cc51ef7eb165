"""A bounded memory of what has been seen, as 32-bit checksums."""

from collections.abc import Iterable
from zlib import crc32

_BUCKET_BYTES = 256


def checksums(items: Iterable[bytes]) -> list[int]:
    """The distinct checksums, in order. Unlike `hash`, they are the same in every process."""
    return list(dict.fromkeys(map(crc32, items)))


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def without_digits(text: bytes) -> int:
    return crc32(text.translate(None, b"0123456789"))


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
        if bucket.find(tag) >= 0:  # quicker than `in`, which first tries the tag as a number
            return False
        self._buckets[index] = bucket[4 - _BUCKET_BYTES :] + tag
        return True

    def count_new(self, checksums: Iterable[int]) -> int:
        """`is_new` for many, unrolled: a file has hundreds of lines."""
        size, buckets, count = self._size, self._buckets, 0
        for checksum in checksums:
            index, tag = checksum % size, checksum.to_bytes(4)
            bucket = buckets.get(index, b"")
            if bucket.find(tag) < 0:
                buckets[index] = bucket[4 - _BUCKET_BYTES :] + tag
                count += 1
        return count
