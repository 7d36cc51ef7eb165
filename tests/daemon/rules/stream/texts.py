"""Makes up text from a seeded `random.Random`, so that variants of a case are cheap."""

import itertools
import string

LOOP_CHARS = 12_000

LATIN = ("bdfgklmnprstvz", "aeiou")
CYRILLIC = ("бвгдзклмнпрстх", "аеиоуя")
HAN = "".join(map(chr, range(0x4E00, 0x5600)))
THAI = "".join(map(chr, range(0x0E01, 0x0E2F)))


def word(rng, alphabet=LATIN):
    consonants, vowels = alphabet
    return "".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(rng.randint(2, 3)))


def words(rng, count, alphabet=LATIN):
    return [word(rng, alphabet) for _ in range(count)]


def names(rng, count):
    found = {}
    while len(found) < count:
        found[word(rng).title()] = None
    return list(found)


def sentence(rng, count=12, alphabet=LATIN):
    return " ".join(words(rng, count, alphabet)).capitalize() + ". "


def prose(rng, sentences, alphabet=LATIN):
    return "".join(sentence(rng, rng.randint(8, 16), alphabet) for _ in range(sentences))


def unspaced(rng, letters, sentences):
    return "".join("".join(rng.choices(letters, k=rng.randint(15, 30))) + "。" for _ in range(sentences))


def endless(piece):
    """Join `piece(1)`, `piece(2)` and so on, for as long as an unguarded loop might run."""
    text, counts = "", itertools.count(1)
    while len(text) < LOOP_CHARS:
        text += piece(next(counts))
    return text


def repeated(piece):
    return endless(lambda _: piece)


def pick(rng, pattern):
    """Fill each `{a|b|c}` with one of its choices."""
    return "".join(
        text + (rng.choice(choices.split("|")) if choices else "")
        for text, choices, _, _ in string.Formatter().parse(pattern)
    )
