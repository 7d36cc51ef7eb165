"""Texts, a fake clock, and a raw connection to a real daemon."""

import itertools
import json
import random
import socket
import subprocess
import sys
from pathlib import Path

UNSTUCK = str(Path(sys.executable).with_name("unstuck"))
ROOT = Path(__file__).parent.parent
LOOP = "Wait, the setting might be in the other file, so let me think about that again. " * 80


def fresh_prose(words, seed=0):
    """Text that keeps saying something new."""
    rng = random.Random(seed)
    syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    made = ("".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(words))
    return "".join(word + (". " if index % 12 == 11 else " ") for index, word in enumerate(made))


def types(events):
    return [event["type"] if isinstance(event, dict) else event.__struct_config__.tag for event in events]


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


def message(method, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params}


class Wire:
    """JSON-RPC by hand, one message a line, so that tests share no code with the daemon."""

    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer
        self.heard = []
        self._ids = itertools.count(1)

    def write(self, data):
        self.writer.write(data if isinstance(data, bytes) else json.dumps(data).encode() + b"\n")
        self.writer.flush()

    def read(self):
        return json.loads(self.reader.readline())

    def notify(self, method, **params):
        self.write(message(method, **params))

    def call(self, method, **params):
        """Returns the response. What came before it is added to `heard`."""
        id = next(self._ids)
        self.write({**message(method, **params), "id": id})
        while (reply := self.read()).get("id") != id:
            self.heard.append(reply)
        return reply

    def result(self, method, **params):
        return self.call(method, **params)["result"]

    def events(self):
        """All events so far that have not been returned yet."""
        self.call("error/classify", message="")
        heard, self.heard = self.heard, []
        return [item["params"] for item in heard if item.get("method") == "event"]


class Daemon(Wire):
    def __init__(self, *options, **popen):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen([UNSTUCK, "serve", *options], **pipes | popen)
        super().__init__(self.process.stdout, self.process.stdin)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.__exit__(*error)


class Connection(Wire):
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.socket.close()
            raise
        super().__init__(self.socket.makefile("rb"), self.socket.makefile("wb"))

    def close(self):
        for part in (self.reader, self.writer, self.socket):
            part.close()
