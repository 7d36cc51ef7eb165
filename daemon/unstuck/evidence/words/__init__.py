"""Every list of words that unstuck knows. What a word suggests is a guess, and never a fact."""

import re


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_word(words: str) -> re.Pattern[bytes]:
    """Matches whole words, and not a part of a path or an identifier."""
    return re.compile(rf"(?<![\w/.-])(?:{words})(?![\w/-]|\.\w)".encode(), re.X | re.M)
