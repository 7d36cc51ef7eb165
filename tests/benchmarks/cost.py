"""Prints what unstuck costs in time and memory. docs/benchmarks.md has the method."""

import argparse

from . import memory, report, speed
from .peers import PEERS


def main():
    parts = {
        "library": lambda: speed.library(options.peers),
        "literal": speed.literal_rules,
        "pipe": speed.pipe,
        "flatness": speed.flatness,
        "memory": memory.busy_session,
        "sessions": memory.many_sessions,
        "calls": lambda: speed.tool_results(options.peers),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    report.machine(PEERS if options.peers else ())
    report.targets("Cost targets", [row for name in options.only for row in parts[name]()])


if __name__ == "__main__":
    main()
