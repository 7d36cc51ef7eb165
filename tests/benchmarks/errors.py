"""Prints how well errors are classified: `python tests/benchmarks/errors.py FILE`.

FILE has one JSON object a line: `message`, `class`, and optionally `status` and `retry_after_s`.
"""

import argparse
import json
import math
from pathlib import Path

from unstuck.unattended.errors import classify
from unstuck_protocol import Settings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    path = parser.parse_args().file
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        rows = [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {path}: {error}")
    if not rows:
        parser.error(f"{path} holds no messages")

    results = [(row, classify(row["message"], row.get("status"), Settings())) for row in rows]
    for row, got in results:
        if got.error_class != row["class"] or not same_wait(row, got):
            wanted = f"{row['class']} {row.get('retry_after_s')}"
            print(f"wanted {wanted}, got {got.error_class} {got.retry_after_s}: {row['message'][:160]!r}")
    show("retry or not right", [got.retry == (row["class"] == "transient") for row, got in results])
    show("class right", [got.error_class == row["class"] for row, got in results])
    show("stated wait right", [same_wait(row, got) for row, got in results])
    show("transient called permanent", [not got.retry for row, got in results if row["class"] == "transient"])


def same_wait(row, got):
    return math.isclose(row.get("retry_after_s") or 0, got.retry_after_s or 0, rel_tol=1e-3)


def show(measure, hits):
    print(f"{measure}: {sum(hits)} of {len(hits)} ({sum(hits) / max(1, len(hits)):.1%})")


if __name__ == "__main__":
    main()
