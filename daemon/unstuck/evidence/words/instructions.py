"""The words by which an instruction asks for repeating, waiting or checking."""

import re

NUMBER_WORDS = {"four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
NUMBER_WORDS |= {"twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50, "hundred": 100}
TIMES = re.compile(
    rf"(?<![\d.,a-z])(\d{{1,3}}|{'|'.join(NUMBER_WORDS)})"
    r"(?:x\b| ?[×次遍回번]|(?: more| separate| consecutive)?[ -]?"
    r"(?:times|runs|repetitions|requests|samples|mal|fois|veces|vezes|volte|keer|razy|kez|раза?)\b)"
    r"(?! (?:\w+er than|faster|slower|more \w+ than|as)\b)"
)
# "It crashed 20 times" tells what happened, and asks for nothing.
REPORTS = re.compile(r"\b(?:\w{2,}(?<!e)ed|ran|was|were|already)\b")
WAITS = re.compile(
    r"(?:^|[,;] |\b(?:and|then|please|und|bitte|y|et|e) )"
    r"(?:wait(?!,)|poll|monitor|watch|keep (?:checking|polling|an eye)|(?:tell me|let me know) (?:when|once)"
    r"|warten?|esper[ae]|attend(?:s|ez|i)|aspetta|aguarde|wacht|(?:подо|до)?жди(?:те|сь)?)\b"
    r"|等待|等到|待って|기다려"
)
CHECKS = re.compile(r"\b(?:verify|check|confirm|audit|test|ensure|make sure|prove)\b")
MANY = re.compile(r"\b(?:each|every|all|these|those|any|none)\b")
REFUSAL = re.compile(
    r"\b(?:reject\w*|refus\w+|den(?:y|ies|ied)|block(?:s|ed)|forbid\w*|absent|gone|none|no longer"
    r"|can(?:not|'t)|(?:has|have) no|unauthori[sz]ed|requires? (?:auth|a login|login)\w*|4(?:0[0-5]|10|22))\b"
)
UNITS = (
    r"times|x|lines?|rows?|cop(?:y|ies)|items|entries|records|verses|repe\w+"
    r"|mal|zeilen|fois|lignes|veces|l[ií]neas|vezes|linhas|volte|righe|keer|razy|kez|раза?|строк\w*"
)
