"""Stands between the proxy and the model, and keeps every answer on disk, so that none is generated twice."""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import msgspec

from .model import Answer, pieces_from

_HANG_UP_S = 60


class Take(NamedTuple):
    begun: str  # the start of the reply, which the model was asked to continue
    answer: Answer


class Tape:
    def __init__(self, server: str, folder: Path) -> None:
        self._server, self._folder = server, folder
        self._asked: Counter[str] = Counter()
        # For each request of the agent's, what the model answered: the first time, and after each cut.
        self.takes: dict[str, list[Take]] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def _path(self, fields: dict) -> tuple[Path, int]:
        key = hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:24]
        # The same request again gets another seed, as it would from a server that picks its own.
        seed = int(key[:7], 16) + self._asked[key] * bool(fields.get("temperature"))
        self._asked[key] += 1
        return self._folder / f"{key}-{seed}.json", seed

    def _play(self, fields: dict, handler: BaseHTTPRequestHandler) -> None:
        path, seed = self._path(fields)
        is_recorded = path.exists()
        answer = msgspec.json.decode(path.read_bytes(), type=Answer) if is_recorded else Answer()
        first, last = fields["messages"][0], fields["messages"][-1]
        take = Take(last["content"] if last["role"] == "assistant" else "", answer)
        self.takes.setdefault(first["content"].partition("\n")[0], []).append(take)
        with suppress(ConnectionError):  # the proxy hangs up on a loop
            if is_recorded:
                handler.wfile.writelines(map(_event, answer.tokens))
                _end(answer, path, handler)
                return
            with closing(pieces_from(self._server, fields | {"seed": seed}, answer)) as pieces:
                for token in pieces:
                    try:
                        handler.wfile.write(_event(token))
                    except ConnectionError:
                        break
            path.write_bytes(msgspec.json.encode(answer))
            _end(answer, path, handler)

    @contextmanager
    def playing(self) -> Iterator[str]:
        """Yield the address of a Chat Completions server on loopback."""
        play = self._play

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                play(fields, self)

            def log_message(self, *_: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128
            daemon_threads = False

        with Server(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()


def _end(answer: Answer, path: Path, handler: BaseHTTPRequestHandler) -> None:
    if answer.ending:
        handler.wfile.write(_event("", answer.ending) + b"data: [DONE]\n\n")
        return
    handler.connection.settimeout(_HANG_UP_S)
    try:
        handler.rfile.read(1)
    except TimeoutError:
        # It was recorded up to a cut that today's rules do not make. The next run generates it again.
        path.unlink()


def _event(token: str, ending: str | None = None) -> bytes:
    choices = [{"index": 0, "delta": {"content": token}, "finish_reason": ending}]
    return b"data: %s\n\n" % msgspec.json.encode({"object": "chat.completion.chunk", "choices": choices})
