"""Time, cores and peak memory of `unstuck scan` on generated transcripts.

    python -m tests.benchmarks.scan_scale --gb 1

Scans the same amount twice: as one file with a run a line, and as a folder of Claude Code sessions.
Memory is the resident size of the program and its workers together, sampled ten times a second.
"""

import argparse
import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.clients.transcripts.samples import ClaudeCode, lines, openai_turn, tool_result, tool_use
from unstuck_clients.routes.scan.pool import count_cores

LOOP_EVERY = 10


class Writer:
    """Invents runs of 10 to 120 calls. One in ten ends by making the same call twelve times."""

    def __init__(self):
        self._random = random.Random(1)
        words = ["".join(self._random.choices("abcdefghilmnoprstu", k=2 + n % 8)) for n in range(20_000)]
        self._lines = [" ".join(self._random.choices(words, k=9)) for _ in range(50_000)]

    def turns(self, number):
        for call in range(self._random.randint(10, 120)):
            thought, output = self._text(4), self._text(self._random.randint(3, 90))
            yield thought, f"cat src/module_{number}_{call}.py", output
        if number % LOOP_EVERY == 0:
            yield from [("Once more.", "make widget", "make: *** No rule to make target 'widget'.")] * 12

    def _text(self, count):
        return "\n".join(self._random.choices(self._lines, k=count))

    def message_list(self, number):
        messages = [{"role": "user", "content": "Make the build pass."}]
        for call, (thought, command, output) in enumerate(self.turns(number)):
            response, result = openai_turn(f"c{call}", command, output)
            messages += [response | {"reasoning_content": thought}, result]
        return lines([{"id": number, "messages": messages}])

    def session(self, number):
        session = ClaudeCode()
        session.user("Make the build pass.")
        for call, (thought, command, output) in enumerate(self.turns(number)):
            session.block(f"m{call}", {"type": "thinking", "thinking": thought})
            session.block(f"m{call}", tool_use(f"c{call}", command))
            session.user([tool_result(f"c{call}", output)])
        return str(session)


def generate(folder, size, *, one_file):
    writer, written, largest, runs = Writer(), 0, 0, 0
    while written < size:
        text = writer.message_list(runs) if one_file else writer.session(runs)
        with (folder / f"{0 if one_file else runs:07}.jsonl").open("a") as file:
            file.write(text)
        written, largest, runs = written + len(text), max(largest, len(text)), runs + 1
    return written, largest, runs


def measure(folder, output):
    command = [sys.executable, "-m", "unstuck_clients", "scan", "--json", "."]
    environment = os.environ | {"XDG_CONFIG_HOME": str(folder)}
    before, started, peak = os.times(), time.monotonic(), 0
    scan = subprocess.Popen(command, cwd=folder, stdout=output, env=environment)
    program = psutil.Process(scan.pid)
    while scan.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [program, *program.children()]))
        time.sleep(0.1)
    after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    assert scan.returncode == 1, f"scan exited with {scan.returncode}"
    return time.monotonic() - started, cpu_s, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gb", type=float, default=1.0, help="how much to generate, in GB")
    size = parser.parse_args().gb * 1e9
    print(
        f"| layout | MB | runs | largest run, MB | seconds | MB/s | cores used of {count_cores()} | peak MB |"
    )
    print("|---|---:|---:|---:|---:|---:|---:|---:|")
    for layout, one_file in [("one file, a run a line", True), ("a folder of sessions", False)]:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
            written, largest, runs = generate(Path(folder), size, one_file=one_file)
            wall_s, cpu_s, peak = measure(Path(folder), output)
            output.seek(0)
            flagged = [bool(json.loads(line)["detections"]) for line in output]
        assert flagged == [number % LOOP_EVERY == 0 for number in range(runs)], (
            "a verdict is wrong or missing"
        )
        print(
            f"| {layout} | {written / 1e6:,.0f} | {runs:,} | {largest / 1e6:.1f} | {wall_s:.1f} "
            f"| {written / 1e6 / wall_s:.1f} | {cpu_s / wall_s:.2f} | {peak / 1e6:.0f} |"
        )


if __name__ == "__main__":
    main()
