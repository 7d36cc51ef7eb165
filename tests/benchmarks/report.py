"""Prints results as Markdown."""

import os
import platform
from importlib.metadata import version
from pathlib import Path

import psutil


class Unsound(SystemExit):
    """The run did not measure what it claims to. A missed target is not this: it is only printed."""

    def __init__(self, why):
        super().__init__(f"benchmark failed: {why}")


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n## {title}\n")
    for cells in lines:
        print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |", flush=True)


def target(measure, wanted, measured, is_met):
    return [measure, wanted, measured, {True: "met", False: "**missed**", None: "not judged"}[is_met]]


def targets(title, rows):
    table(title, ["measure", "target", "measured", "verdict"], rows)


def machine(peers=()):
    rows = [
        ["processor", f"{_processor()}, {os.cpu_count()} cores"],
        ["memory", f"{psutil.virtual_memory().total / 2**30:.0f} GiB"],
        ["load average at the start", f"{psutil.getloadavg()[0]:.1f}"],
        ["system", f"{platform.system()} {platform.machine()}"],
        [
            "unstuck",
            f"{version('unstuck')} on Python {platform.python_version()}, msgspec {version('msgspec')}",
        ],
        *([peer.name, f"{peer.version} on {peer.runtime()}"] for peer in peers),
    ]
    table("Machine", ["part", "what"], rows)


def _processor():
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or "unknown")
