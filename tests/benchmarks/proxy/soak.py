"""`make soak-proxy`: many streams at once. A wrong verdict fails the run."""

import argparse
import asyncio
import itertools
import json
import random
import tempfile
import time
import uuid
from collections import Counter
from contextlib import closing
from pathlib import Path

import psutil

from tests.benchmarks import report
from tests.benchmarks.proxy.wire import Client, Upstream, event
from tests.clients.proxy.running import Proxy
from tests.support import LOOP, fresh_prose

CHUNK_CHARS = 120
HEALTHY_STEPS = 4
# What each kind of agent must come to: whether the model read a correction, and whether it was stopped.
EXPECTED = {
    "healthy": (False, False),
    "thinks in circles once": (True, False),
    "thinks in circles": (True, True),
    "repeats a call until told": (True, False),
    "repeats a call": (True, True),
}


class Soak:
    def __init__(self, rate):
        self._pause_s = 1 / rate
        self._seeds = itertools.count()
        self._corrected = set()
        self.outcomes = Counter()
        self.chunks = 0

    async def answer(self, body):
        messages = json.loads(body)["messages"]
        task, told = messages[0]["content"], b"[unstuck]" in body
        kind = task.partition(":")[0]
        if told:
            self._corrected.add(task)
        loops = kind != "healthy" and (EXPECTED[kind][1] or not told)
        thinking = LOOP if loops and kind.startswith("thinks") else fresh_prose(250, next(self._seeds))
        for start in range(0, len(thinking), CHUNK_CHARS):
            self.chunks += 1
            yield event({"reasoning_content": thinking[start : start + CHUNK_CHARS]})
            await asyncio.sleep(self._pause_s)
        if loops or (kind == "healthy" and len(messages) < 2 * HEALTHY_STEPS):
            function = {"name": "read", "arguments": json.dumps({"path": "a" if loops else uuid.uuid4().hex})}
            call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
            yield event({"tool_calls": [call]}, "tool_calls")
        else:
            yield event({"content": "All done."}, "stop")

    async def agent(self, port, seed, until):
        rng = random.Random(seed)
        await asyncio.sleep(rng.random() * 5)
        with closing(Client(port)) as client:
            while time.monotonic() < until:
                await self._task(client, rng.choice([*EXPECTED, *["healthy"] * 3]))

    async def _task(self, client, kind):
        task = f"{kind}: {uuid.uuid4()}"
        messages, body = [{"role": "user", "content": task}], b""
        while len(messages) < 100 and b"tool_calls" in (body := await client.whole(messages)):
            calls = json.loads(body.split(b"data: ")[-2])["choices"][0]["delta"]["tool_calls"]
            found = fresh_prose(300, next(self._seeds)) if kind == "healthy" else "Error: no such file"
            messages.append({"role": "assistant", "tool_calls": calls})
            messages.append({"role": "tool", "tool_call_id": calls[0]["id"], "content": found})
        stopped = b"unstuck_stopped" in body
        is_right = (task in self._corrected, stopped) == EXPECTED[kind] and stopped != (b"All done" in body)
        self.outcomes[kind, is_right] += 1


async def run(home, options):
    upstream, soak = await Upstream().start(), Soak(options.rate)
    upstream.answer = soak.answer
    with closing(Proxy(upstream.url, home)) as proxy:
        process, until = psutil.Process(proxy.process.pid), time.monotonic() + options.seconds
        agents = asyncio.gather(*(soak.agent(proxy.port, seed, until) for seed in range(options.streams)))
        rows, sizes = [], []
        for tenth in range(1, 11):
            await asyncio.sleep(options.seconds / 10)
            sizes.append(process.memory_info().rss)
            memory = f"{sizes[-1] / 1e6:.1f} MB"
            rows.append([f"{tenth * options.seconds / 10:.0f} s", soak.chunks, memory, process.num_fds()])
        await agents
        report.table(f"{options.streams} streams", ["after", "chunks", "memory", "open files"], rows)
        growth = sizes[-1] / sizes[4] - 1
        flat = report.target("memory's growth in the second half", "5%", f"{growth:.1%}", growth <= 0.05)
        report.targets("Memory", [flat])
        verdicts = [[kind, soak.outcomes[kind, True], soak.outcomes[kind, False]] for kind in EXPECTED]
        report.table("Verdicts", ["agent", "right", "wrong"], verdicts)
        if any(wrong or not right for _, right, wrong in verdicts) or "fault" in proxy.said:
            raise report.Unsound("a verdict was wrong or missing, or the proxy had a fault")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", type=float, default=2, help="chunks a second in each stream")
    report.machine()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(run(Path(folder), parser.parse_args()))
