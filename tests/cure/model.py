"""Runs the model behind llama-server on loopback, and asks it, or a proxy before it, for an answer."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

MAX_TOKENS = 1100
# Few enough to stay full: llama-server splits a batch at each idle slot.
SLOTS = 8
_SLOT_TOKENS = 2560


class Answer(msgspec.Struct):
    tokens: list[str] = []
    ending: str = ""  # "stop" if it ended by itself, "length", "stopped" by unstuck, or nothing if it was cut

    @property
    def text(self) -> str:
        return "".join(self.tokens)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def llama_server(weights: Path, threads: int) -> Iterator[str]:
    """Yield the server's address."""
    port, log = free_port(), weights.with_name("llama-server.log")
    flags = (
        f"--host 127.0.0.1 --port {port} --threads {threads} --threads-http {4 * SLOTS} --parallel {SLOTS}"
        f" --ctx-size {SLOTS * _SLOT_TOKENS} --cache-ram 0 --flash-attn off --timeout 7200"
    )
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    with log.open("wb") as output:
        server = subprocess.Popen(
            ["llama-server", "--model", weights, *flags.split()],
            stdout=output,
            stderr=output,
            env=environment,
        )
    try:
        address = f"http://127.0.0.1:{port}"
        while not _is_ready(address):
            if server.poll() is not None:
                raise SystemExit(f"llama-server ended before it was ready; see {log}")
            time.sleep(1)
        yield address
    finally:
        server.terminate()
        server.wait()


def _is_ready(address: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(f"{address}/health"):
        return True
    return False


def fields_for(request: str) -> dict:
    """What an agent sends that has set its temperature to 0."""
    messages = [{"role": "user", "content": request}]
    return {
        "model": "local",
        "messages": messages,
        "temperature": 0,
        "max_tokens": MAX_TOKENS,
        "stream": True,
    }


def pieces_from(address: str, fields: dict, answer: Answer) -> Generator[str, None, None]:
    """Yield each piece of the answer as it comes, and fill `answer` in."""
    body, headers = json.dumps(fields).encode(), {"Content-Type": "application/json"}
    with urllib.request.urlopen(
        urllib.request.Request(f"{address}/v1/chat/completions", body, headers)
    ) as lines:
        for chunk in (json.loads(line[6:]) for line in lines if line.startswith(b"data: {")):
            if "unstuck_stopped" in str(chunk.get("error")):
                answer.ending = "stopped"
            for choice in chunk.get("choices", ()):
                answer.ending = choice.get("finish_reason") or answer.ending
                if piece := choice["delta"].get("content"):
                    answer.tokens.append(piece)
                    yield piece
    if not answer.ending:
        raise RuntimeError("The stream broke off. Run this again: the answers so far are kept.")
