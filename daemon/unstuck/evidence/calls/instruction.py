"""What the user's instruction says about repeating. Only flags, a count and checksums are kept."""

from typing import NamedTuple

from ..seen import checksums
from ..sentences import sentences_outside_code
from ..words import instructions
from .request import words_of

_END_CHARS = 700


class Instruction(NamedTuple):
    times: int = 0  # "run it 15 times"
    waits: bool = False  # "wait for the export"
    expects_refusals: bool = False  # "check that every endpoint rejects strangers"
    words: frozenset[int] = frozenset()


def read_instruction(text: str) -> Instruction:
    if len(text) > 2 * _END_CHARS:
        text = f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
    sentences = [it.strip() for it in sentences_outside_code(text.lower())]
    counts = [
        instructions.NUMBER_WORDS.get(found[1]) or int(found[1])
        for sentence in sentences
        for found in instructions.TIMES.finditer(sentence)
        if not instructions.REPORTS.search(sentence, 0, found.start())
    ]
    return Instruction(
        times=max(counts, default=0),
        waits=any(map(instructions.WAITS.search, sentences)),
        expects_refusals=any(
            instructions.CHECKS.search(it)
            and instructions.MANY.search(it)
            and instructions.REFUSAL.search(it)
            for it in sentences
        ),
        words=frozenset(checksums(words_of(text))),
    )
