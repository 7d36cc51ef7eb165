"""What the user's instruction says about repeating. Only flags, a count and checksums are kept."""

import re
from typing import NamedTuple

from ..sentences import sentences_outside_code
from .request import words_of
from .seen import checksums

_END_CHARS = 700
_NUMBER_WORDS = {"four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
_NUMBER_WORDS |= {"twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50, "hundred": 100}

_TIMES = re.compile(
    rf"(?<![\d.,a-z])(\d{{1,3}}|{'|'.join(_NUMBER_WORDS)})"
    r"(?:x\b| ?[×次遍回번]|(?: more| separate| consecutive)?[ -]?"
    r"(?:times|runs|repetitions|requests|samples|mal|fois|veces|vezes|volte|keer|razy|kez|раза?)\b)"
    r"(?! (?:\w+er than|faster|slower|more \w+ than|as)\b)"
)
# "It crashed 20 times" tells what happened, and asks for nothing.
_REPORTS = re.compile(r"\b(?:\w{2,}(?<!e)ed|ran|was|were|already)\b")
_WAITS = re.compile(
    r"(?:^|[,;] |\b(?:and|then|please|und|bitte|y|et|e) )"
    r"(?:wait(?!,)|poll|monitor|watch|keep (?:checking|polling|an eye)|(?:tell me|let me know) (?:when|once)"
    r"|warten?|esper[ae]|attend(?:s|ez|i)|aspetta|aguarde|wacht|(?:подо|до)?жди(?:те|сь)?)\b"
    r"|等待|等到|待って|기다려"
)
_CHECKS = re.compile(r"\b(?:verify|check|confirm|audit|test|ensure|make sure|prove)\b")
_MANY = re.compile(r"\b(?:each|every|all|these|those|any|none)\b")
_REFUSAL = re.compile(
    r"\b(?:reject\w*|refus\w+|den(?:y|ies|ied)|block(?:s|ed)|forbid\w*|absent|gone|none|no longer"
    r"|unauthori[sz]ed|requires? (?:auth|a login|login)\w*|4(?:0[0-5]|10|22))\b"
)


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
        _NUMBER_WORDS.get(found[1]) or int(found[1])
        for sentence in sentences
        for found in _TIMES.finditer(sentence)
        if not _REPORTS.search(sentence, 0, found.start())
    ]
    return Instruction(
        times=max(counts, default=0),
        waits=any(map(_WAITS.search, sentences)),
        expects_refusals=any(
            _CHECKS.search(it) and _MANY.search(it) and _REFUSAL.search(it) for it in sentences
        ),
        words=frozenset(checksums(words_of(text))),
    )
