"""`make bench-proxy`: what the proxy costs, beside LiteLLM's. They take turns, so both meet one load."""

import asyncio
import json
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks import report
from tests.benchmarks.proxy.wire import Client, Upstream, event
from tests.clients.proxy.running import Proxy
from tests.hosts.rig.sandbox import TOOLS
from tests.support import LOOP, fresh_prose

ROUNDS = 5
CHUNKS = 1000
CHUNK_CHARS = 4
FIRST_CHUNKS = 150
RESULT_CHARS = 4000


class LiteLLM:
    """One worker, with no database, key or callback."""

    def __init__(self, upstream, home):
        model = {"model": "openai/scripted", "api_base": f"{upstream}/v1", "api_key": "dummy"}
        settings = home / "litellm.yaml"
        settings.write_text(json.dumps({"model_list": [{"model_name": "scripted", "litellm_params": model}]}))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        argv = [TOOLS / "litellm/bin/litellm", "--config", settings, "--telemetry", "False"]
        argv += ["--host", "127.0.0.1", "--port", str(self.port)]
        env = {"HOME": str(home), "LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOG": "ERROR"}
        env |= {"LITELLM_MASTER_KEY": "sk-dummy", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
        # Whatever else it would fetch meets a port of ours that takes no connection.
        self._deaf = socket.socket()
        self._deaf.bind(("127.0.0.1", 0))
        env["HTTPS_PROXY"] = f"http://127.0.0.1:{self._deaf.getsockname()[1]}"
        self._log = home / "litellm.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(argv, cwd=home, env=env, stdout=log, stderr=log)

    def wait(self):
        while self.process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.5)
        raise report.Unsound(f"LiteLLM did not start: {self._log.read_text()[-2000:]}")

    def close(self):
        with self.process, self._deaf:
            self.process.kill()


def cpu_s(server):
    """To the nanosecond and over all threads, where psutil counts in ticks of 10 ms."""
    process = psutil.Process(server.process.pid)
    pids = [each.pid for each in (process, *process.children(recursive=True))]
    files = [file for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9


def question():
    return [{"role": "user", "content": f"Explain {uuid.uuid4()}"}]


async def short_answer(body):
    yield event({"role": "assistant", "content": "Hello"})
    yield event({}, "stop")


async def cpu_per_chunk(upstream, server, seed, *path):
    """Each chunk is sent when the last has arrived, so that no two are handled at once."""
    text, arrived, marks = fresh_prose(CHUNKS, seed), asyncio.Semaphore(0), []

    async def answer(body):
        for number in range(CHUNKS + 1):
            yield event({"content": text[number * CHUNK_CHARS :][:CHUNK_CHARS]})
            # LiteLLM holds some chunks back.
            with suppress(TimeoutError):
                await asyncio.wait_for(arrived.acquire(), 0.1)
            if number in (0, CHUNKS):
                marks.append(cpu_s(server))
        yield event({}, "stop")

    upstream.answer, received = answer, 0
    with closing(Client(server.port)) as client:
        async for piece in client.ask(question(), *path):
            received += piece.count(b'"content"')
            arrived.release()
    if len(marks) != 2 or received < 0.95 * CHUNKS:
        raise report.Unsound(f"{type(server).__name__} gave {received} chunks, and last {piece[:500]}")
    return (marks[1] - marks[0]) / CHUNKS


async def first_chunks(upstream, servers):
    """The median wait for the first word, and the mean CPU for a whole short exchange."""
    upstream.answer = short_answer
    clients = [Client(each.port) for each in (upstream, *servers)]
    waits, before = [[] for _ in clients], [*map(cpu_s, servers)]
    for _ in range(FIRST_CHUNKS):
        for client, waited in zip(clients, waits, strict=True):
            start = time.perf_counter()
            waited += [time.perf_counter() - start async for it in client.ask(question()) if b"Hello" in it]
            # What a proxy does after its answer is not to delay the next one.
            await asyncio.sleep(0.02)
    for client in clients:
        client.close()
    if {len(each) for each in waits} != {FIRST_CHUNKS}:
        raise report.Unsound("an answer was lost")
    direct, *through = map(median, waits)
    spent = [(cpu_s(each) - start) / FIRST_CHUNKS for each, start in zip(servers, before, strict=True)]
    return [each - direct for each in through], spent


def step(number):
    function = {"name": "read", "arguments": json.dumps({"path": f"src/{uuid.uuid4().hex}.py"})}
    call = {"id": f"call{number}", "type": "function", "function": function}
    result = {"role": "tool", "tool_call_id": call["id"], "content": fresh_prose(900, number)[:RESULT_CHARS]}
    return [{"role": "assistant", "content": None, "tool_calls": [call]}, result]


async def long_conversation(upstream, servers, megabytes):
    """For each server, the CPU for a request that is all new, and the median for one with one new step."""
    upstream.answer, steps = short_answer, int(megabytes * 1e6 / (RESULT_CHARS + 250))
    messages = question() + [message for number in range(steps) for message in step(number)]
    costs = [[] for _ in servers]
    for number in range(steps, steps + ROUNDS + 1):
        for server, spent in zip(servers, costs, strict=True):
            with closing(Client(server.port)) as client:
                before = cpu_s(server)
                if b"Hello" not in await client.whole(messages):
                    raise report.Unsound("a long conversation was refused")
                await asyncio.sleep(0.3)
                spent.append(cpu_s(server) - before)
        messages += step(number)
    return [(spent[0], median(spent[1:])) for spent in costs]


async def check_that_it_guards(upstream, proxy):
    async def looping(body):
        yield event({"content": LOOP}, "stop")

    upstream.answer = looping
    with closing(Client(proxy.port)) as client:
        if "Corrected" in proxy.said or b"unstuck_stopped" not in await client.whole(question()):
            raise report.Unsound("the guard was off, or took healthy text for a loop")


def compared(measure, ours, theirs, share=None):
    measured = f"{ours * 1000:.3f} ms against {theirs * 1000:.3f} ms: {ours / theirs:.2f}"
    return report.target(measure, f"1/{share}" if share else "", measured, share and ours * share <= theirs)


async def measure(home, stack):
    upstream = await Upstream().start()
    proxy = stack.enter_context(closing(Proxy(upstream.url, home)))
    litellm = stack.enter_context(closing(LiteLLM(upstream.url, home)))
    litellm.wait()
    servers = [proxy, litellm]
    _warm_up, *rounds = [
        [
            await cpu_per_chunk(upstream, each, seed, *path)
            for each, *path in (*zip(servers), (proxy, b"/unread"))
        ]
        for seed in range(ROUNDS + 1)
    ]
    ours, theirs, unread = map(median, zip(*rounds, strict=True))
    added, spent = await first_chunks(upstream, servers)
    rows = [
        compared("CPU for each streamed chunk", ours, theirs, 5),
        compared("the same for a stream that passes unread", unread, theirs),
        compared("added time to the first chunk", *added, 3),
        compared("CPU for a short exchange", *spent),
    ]
    report.targets("The proxy against LiteLLM's", rows)
    rows = []
    for megabytes in (0.25, 1, 4):
        ours, theirs = await long_conversation(upstream, servers, megabytes)
        rows.append([f"{megabytes} MB", *(f"{cost * 1000:.1f} ms" for cost in (*ours, theirs[1]))])
    report.table("CPU for a long conversation", ["size", "all new", "one step new", "LiteLLM"], rows)
    await check_that_it_guards(upstream, proxy)


if __name__ == "__main__":
    report.machine()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as started:
        asyncio.run(measure(Path(folder), started))
