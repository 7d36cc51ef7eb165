"""What a warm hook costs, against a bare `python -c pass`."""

import json
import resource
import statistics
import sys
import time
from contextlib import closing

from tests.benchmarks import report
from tests.clients.hooks.machine import HOOK_HOSTS, Machine
from tests.support import fresh_prose
from unstuck_clients.install.hook_command import program_for

RUNS = 100
TARGET = 4


def result_event(host, number):
    text = fresh_prose(500, number)[:2048]
    call = {"tool_name": "Bash", "tool_input": {"command": f"cat part{number}.py"}, "tool_response": text}
    return {
        "claude-code": {"hook_event_name": "PostToolBatch", "tool_calls": [call]},
        "codex": {"hook_event_name": "PostToolUse", **call},
        "copilot": {"hook_event_name": "PostToolUse", **call, "tool_result": {"text_result_for_llm": text}},
        "gemini": {"hook_event_name": "AfterTool", **call, "tool_response": {"llmContent": text}},
    }[host]


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(machine, command, text):
    wall, cpu = time.perf_counter(), children_cpu()
    # With a timeout, subprocess polls for the exit, which would blur the figure.
    done = machine.run(command, text, timeout=None)
    assert (done.returncode, done.stdout) == (0, ""), done
    return time.perf_counter() - wall, children_cpu() - cpu


def medians_ms(samples):
    return [1000 * statistics.median(column) for column in zip(*samples, strict=True)]


def main():
    report.machine()
    rows, ratios = [], []
    with closing(Machine()) as machine:
        for host in HOOK_HOSTS:
            agent = machine.agent(host)
            agent.prompt()
            command = program_for(host, project=False)
            bare, hook = [], []
            for number in range(RUNS):
                bare.append(timed(machine, [sys.executable, "-c", "pass"], ""))
                hook.append(timed(machine, command, json.dumps(agent.fields | result_event(host, number))))
            if not agent.loop().context:
                raise report.Unsound("the hook did not guard the session")
            (bare_ms, bare_cpu), (hook_ms, hook_cpu) = medians_ms(bare), medians_ms(hook)
            ratios.append(hook_ms / bare_ms)
            rows.append([host, *(f"{it:.1f}" for it in (bare_ms, hook_ms, ratios[-1], hook_cpu / bare_cpu))])
    header = ["host", "bare Python, ms", "warm hook, ms", "ratio", "ratio of the processes' CPU time"]
    report.table(f"A hook with a 2 KB result, median of {RUNS}", header, rows)
    worst = max(ratios)
    verdict = report.target("warm hook / bare Python", f"at most {TARGET}", f"{worst:.1f}", worst <= TARGET)
    report.targets("Target", [verdict])


if __name__ == "__main__":
    main()
