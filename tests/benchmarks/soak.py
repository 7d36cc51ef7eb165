"""Prints a daemon's memory along a long stream of mixed messages. docs/benchmarks.md has the method."""

import argparse
import itertools
import random
import time
from collections import Counter

from . import report
from .memory import interleaved
from .serving import served
from .texts import MB
from .traffic import Agents, looping_response

_ROWS = 10
_BATCH_MESSAGES = 50_000
_RUNS_BETWEEN_MISHAPS = 4


def _mishap(agents, chooser):
    """Something other than healthy work. Each leaves the session watching."""
    resume = "prompt", {"text": "continue", "continuation": True}
    new_task = "prompt", {"text": agents.prose.take(200), "origin": "user", "continuation": False}
    match chooser.randrange(7):
        case 0:
            return [*looping_response(), ("run/end", {"interrupted": True}), new_task]
        case 1:
            return [*[("tool/result", {**agents.call(2, 100), "error": True})] * 12, new_task]
        case 2:
            return [("run/end", {"error": "Overloaded", "status": 529}), resume]
        case 3:
            return [("context/compacted", {})]
        case 4:
            return [
                ("session/control", {"action": action, "source": "soak"}) for action in ("pause", "resume")
            ]
        case 5:
            return [("session/command", {"text": "/unstuck status"})]
        case _:
            return [("session/close", {}), new_task]


def _life(agents, number):
    """Every other session only works, in one epoch, so that nothing ever clears what it holds."""
    chooser = random.Random(number)
    for method, params in agents.work(delta_chars=32, thinking_chars=600, result_chars=600):
        yield method, params
        if number % 2 and method == "prompt" and chooser.randrange(_RUNS_BETWEEN_MISHAPS) == 0:
            yield from _mishap(agents, chooser)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000_000)
    parser.add_argument("--sessions", type=int, default=1000)
    options = parser.parse_args()
    if options.sessions < 2 or options.messages < 100 * options.sessions:
        parser.error("give at least 2 sessions, and 100 messages for each")
    report.machine()
    agents = Agents()
    sessions = {f"s{number}": _life(agents, number) for number in range(options.sessions)}
    healthy = set(itertools.islice(sessions, 0, None, 2))
    each_per_row = options.messages // options.sessions // _ROWS
    batch = max(_BATCH_MESSAGES // options.sessions, 1)
    rows, peaks, events = [], [], Counter()
    with served() as daemon:
        for row in range(1, _ROWS + 1):
            seconds, sizes = 0.0, []
            for sent in range(0, each_per_row, batch):
                lines = interleaved(sessions, min(batch, each_per_row - sent))
                start = time.perf_counter()
                caused = daemon.exchange(lines)
                seconds += time.perf_counter() - start
                sizes.append(daemon.resident_bytes())
                events.update(event["type"] for event in caused)
                if wrong := [event for event in caused if event["session"] in healthy]:
                    raise report.Unsound(f"a healthy session was flagged: {wrong[0]}")
            peaks.append(max(sizes))
            count = each_per_row * options.sessions
            rows.append([f"{row * count:,}", f"{peaks[-1] / MB:.1f} MB", f"{count / seconds:,.0f}"])
    report.table("Soak", ["messages", "peak resident memory", "messages a second"], rows)
    report.table("Events in the soak", ["type", "count"], sorted(events.items()))
    if not events["corrected"]:
        raise report.Unsound("no planted loop was corrected; a very short soak plants none")
    growth = max(peaks) / max(peaks[: _ROWS // 2]) - 1
    measure = f"memory over the second half of {rows[-1][0]} messages, {options.sessions:,} sessions"
    report.targets(
        "Soak target", [report.target(measure, "flat within 5%", f"{growth:+.1%}", growth <= 0.05)]
    )


if __name__ == "__main__":
    main()
