"""Fuzzes the transcript readers: python -m tests.fuzz.readers -max_total_time=120

Any bytes must give runs, notes or a refusal, and each run must replay and draw without a fault.
Bytes are mutated as such, and as JSON, since most changes to bytes only break the syntax.
"""

import gzip
import json
import random
import re
import sys
import tempfile
from itertools import chain
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["unstuck_clients"]):
    from tests.clients.transcripts.reading import read
    from tests.clients.transcripts.samples import FORMATS, lines, slots
    from unstuck.for_clients import Config
    from unstuck_clients import formats, hosts
    from unstuck_clients.formats.transcripts.run import Run
    from unstuck_clients.routes.scan.scanned_run import scan_run

ODD_VALUES = [None, True, -1, 1e999, 10**30, "", "\ud800", [], [[]], [None], {}, [{}]]
# The readers' own string constants are the keys and values that lead somewhere.
WORDS = sorted(
    {
        word
        for source in chain(*(Path(it.__file__).parent.rglob("*.py") for it in (formats, hosts)))
        for word in re.findall(r'"([\w$<>/ -]{1,40})"', source.read_text(encoding="utf-8"))
    }
)


def read_and_replay(data):
    for run in read(data):
        if isinstance(run, Run):
            assert scan_run(run, Config(), with_timeline=True).steps > 0


def mutate(data, max_size, seed):
    rng = random.Random(seed)
    try:
        records = [json.loads(line) for line in data.splitlines()]
        places = slots(records)
    except (ValueError, RecursionError):
        places = []
    if not places or rng.random() < 0.2:
        return atheris.Mutate(data, max_size)
    holder, key = rng.choice(places)
    other, other_key = rng.choice(places)
    value = rng.choice([rng.choice(ODD_VALUES), rng.choice(WORDS), json.loads(json.dumps(other[other_key]))])
    match rng.randrange(3):
        case 0:
            holder[key] = value
        case 1:
            del holder[key]
        case _ if isinstance(holder, dict):
            holder[rng.choice(WORDS)] = value
        case _:
            holder.insert(key, value)
    return lines(records).encode()[:max_size]


def main():
    with tempfile.TemporaryDirectory() as seeds:
        for name, write in FORMATS.items():
            text = write(4)
            one_line = lines([json.loads(text)]) if text.startswith(("{\n", "[\n")) else text
            Path(seeds, name).write_text(one_line)
        Path(seeds, "gzip").write_bytes(gzip.compress(FORMATS["openai"](1).encode()))
        atheris.Setup(
            [*sys.argv, "-max_len=8192", "-timeout=20", seeds], read_and_replay, custom_mutator=mutate
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
