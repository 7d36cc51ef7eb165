"""Seeded text that holds no loop: healthy thinking, and inputs made to be slow.

The healthy words follow a Zipf distribution, with a subject that drifts and phrases that come back. The slow
inputs repeat without crossing a threshold, or avoid the fast paths for ASCII and for spaces.
"""

import base64
import itertools
import random
import string
from collections import deque

MB = 1_000_000

_COMMON = """
the to of a and is that it in I so this we for be if not with as but on are then can or have from need which
should will at by all one an there first now let me check would no when each also because was do use only
does its what same has just before after two into more here see both other case value test file call line
error function still might any than they make new where way means return next list must right back out could
how look work change again since every already path name type read run set think actually maybe instead
without second last start end part order number result code problem step wrong true false empty keep
""".split()  # noqa: SIM905
_OPENERS = (
    "Let me check whether",
    "Wait, that means",
    "So the question is whether",
    "I think the problem is that",
    "On the other hand,",
    "Now I need to make sure that",
    "Looking at this again,",
    "The user wants",
    "Actually,",
    "If that is the case, then",
)
_ONSETS = "b c d f g h l m n p r s t t s r v w st tr pr ch sh th cl gr".split()  # noqa: SIM905
_RIMES = "a e i o u e an en in on er or ar al es ed it at et ent ion ing ous ate ea ou".split()  # noqa: SIM905
_VOCABULARY = 20_000


class Writer:
    """Words follow Zipf's law: English at the top, then invented ones that grow longer as they grow rarer."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        rare = (self._invent(1 + (rank > 500) + (rank > 12_000)) for rank in range(_VOCABULARY))
        self._vocabulary = list(dict.fromkeys([*_COMMON, *rare]))
        self._weights = list(
            itertools.accumulate((rank + 2.7) ** -1.3 for rank in range(len(self._vocabulary)))
        )
        self._topics = [f"the {self.name()} {self.name()}" for _ in range(6)]
        self._phrases = deque(maxlen=30)

    def _invent(self, syllables):
        return "".join(self.random.choice(_ONSETS) + self.random.choice(_RIMES) for _ in range(syllables))

    def words(self, count):
        return self.random.choices(self._vocabulary, cum_weights=self._weights, k=count)

    def name(self):
        return self.random.choice(self._vocabulary[len(_COMMON) :])

    def sentence(self):
        """Thinking keeps coming back to its subject, and to its own recent phrases."""
        chance = self.random.random
        words = self.words(self.random.randint(3, 13))
        if self._phrases and chance() < 0.7:
            words += self.random.choice(self._phrases)
        self._phrases.append(words[:5])
        if chance() < 0.6:
            words.insert(int(chance() * len(words)), self.random.choice(self._topics))
        if chance() < 0.4:
            words[len(words) // 2] += ","
        if chance() < 0.15:
            words.append(f"`{self.name()}_{self.name()}`" if chance() < 0.5 else str(int(chance() * 400)))
        text = " ".join([self.random.choice(_OPENERS), *words] if chance() < 0.3 else words)
        return text[0].upper() + text[1:] + self.random.choice("......?")

    def paragraph(self):
        """The subject drifts, and now and then a sentence is said again, as a careful thought does."""
        self._topics = [*self._topics[1:], f"the {self.name()} {self.name()}"]
        sentences = [self.sentence() for _ in range(self.random.randint(2, 7))]
        if self.random.random() < 0.3:
            sentences.append(f"So, as I said: {sentences[0]}")
        # Real thinking is nearly all ASCII, but seldom wholly so.
        if self.random.random() < 0.1:
            sentences.insert(1, f"That’s {self.name()} → {self.name()}.")
        return " ".join(sentences) + "\n\n"

    def code(self):
        verb, item, items, field, helper = (self.name() for _ in range(5))
        return (
            f"def {verb}_{items}(self, {items}, limit={self.random.randint(1, 99)}):\n"
            f'    """{" ".join(self.words(7))}."""\n'
            f"    for {item} in {items}:\n"
            f"        if {item}.{field} is None:\n"
            f'            raise ValueError("{" ".join(self.words(4))}")\n'
            f"        self.{helper}({item}.{field}, limit)\n"
            f"    return len({items})\n\n"
        )

    def thought(self):
        roll = self.random.random()
        if roll < 0.08:
            return f"```python\n{self.code()}```\n\n"
        if roll < 0.16:
            return "".join(f"{number}. {self.sentence()}\n" for number in range(1, 5)) + "\n"
        return self.paragraph()


def written(part, size, seed=1):
    """`size` bytes of UTF-8, from calling `part` with one writer again and again."""
    writer, data = Writer(seed), bytearray()
    while len(data) < size:
        data += part(writer).encode()
    return data[:size].decode(errors="ignore")


def in_deltas(text, delta_bytes=16):
    chars = round(delta_bytes * len(text) / len(text.encode()))
    return [text[start : start + chars] for start in range(0, len(text), chars)]


def relettered(text, seed):
    """The same shapes with other words: far cheaper than writing as much again."""
    letters = "".join(random.Random(seed).sample(string.ascii_lowercase, 26))
    return (
        text.encode().translate(bytes.maketrans(string.ascii_lowercase.encode(), letters.encode())).decode()
    )


def _with_news(writer, count):
    """Half of the words are rare, or a long row of such sentences would be circling."""
    return " ".join(f"{word} {writer.name()}" for word in writer.words(count // 2))


def _passages_twice(writer):
    return "".join(writer.sentence() + " " for _ in range(30)) * 2


def _short_bursts(writer):
    """240 words of one sentence, where the period rule wants 288."""
    return f"{_with_news(writer, 12)}. " * 20 + writer.paragraph()


def _growing_chains(writer):
    links = [f"{writer.name()} comes before {writer.name()}" for _ in range(12)]
    return "".join(f"So far we have: {', '.join(links[:count])}.\n" for count in range(1, 13))


def _counted_lines(writer):
    line = _with_news(writer, 8)
    return "".join(f"Step {number}: {line}.\n" for number in range(20)) + writer.paragraph()


def _cyrillic(writer):
    return writer.paragraph().lower().translate(_CYRILLIC) + writer.random.choice("🙂🚀✅") + " "


def _chinese(writer):
    ranks = (int(3000 ** writer.random.random()) for _ in range(writer.random.randint(8, 30)))
    return "".join(chr(0x4E00 + rank * 5) for rank in ranks) + writer.random.choice("，。")


def _base64(writer):
    return base64.b64encode(writer.random.randbytes(3000)).decode()


def _one_letter_words(writer):
    return " ".join(writer.random.choices(string.ascii_lowercase, k=1000)) + " "


_CYRILLIC = str.maketrans(string.ascii_lowercase, "абцдефгхийклмнопярстувшжыз")
HEALTHY = "healthy thinking"
# A smaller window makes this one a loop.
NEEDS_DEFAULT_WINDOW = "one sentence 20 times, then another"
INPUTS = {
    HEALTHY: Writer.thought,
    "each long passage twice": _passages_twice,
    NEEDS_DEFAULT_WINDOW: _short_bursts,
    "chains restated with one more link": _growing_chains,
    "20 counted lines, then others": _counted_lines,
    "Cyrillic with emoji": _cyrillic,
    "Chinese, no spaces": _chinese,
    "base64, no spaces": _base64,
    "one-letter words": _one_letter_words,
}
LOOP = "Wait, let me go over that once more before I answer. "
