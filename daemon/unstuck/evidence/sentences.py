"""Cuts the user's instruction into sentences, for the rules that ask what it asked for."""

import re

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"[.?!]\s|[\n。]")


def sentences_outside_code(text: str) -> list[str]:
    return _SENTENCE_END.split(_CODE.sub(" ", text))
