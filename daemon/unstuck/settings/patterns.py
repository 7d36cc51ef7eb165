"""Users' regular expressions, run on RE2 so that none can backtrack for ever."""

from collections.abc import Callable
from functools import lru_cache

MAX_PATTERN_CHARS = 1000


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Callable[[str], bool]:
    """A case-insensitive search for `pattern`. Raises ValueError with the reason if it is not valid."""
    import re2  # Most users set no pattern, and need not pay for the import.

    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    try:
        compiled = re2.compile(pattern.encode(errors="surrogatepass"), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"not a valid RE2 pattern: {reason}") from None
    return lambda text: compiled.search(text.encode(errors="surrogatepass")) is not None


def matches(pattern: str, text: str) -> bool:
    return compile_pattern(pattern)(text)
