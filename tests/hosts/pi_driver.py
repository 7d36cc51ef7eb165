"""Drives Pi with a person's side: through its RPC mode, or on a terminal."""

import json
import os
import pty
import queue
import re
import subprocess
import termios
import threading

from tests.hosts.adapters import CLIENTS, wait_until


def write_loader(pi, options, before=""):
    """A distribution's loader; `options` is the TypeScript between the braces."""
    daemon = json.dumps(["python", "-P", "-m", "unstuck_clients", "serve"])
    source = f"""import {{ createUnstuck }} from {json.dumps(str(CLIENTS / "pi/index.ts"))};
{before}
export default createUnstuck({{ daemon: {daemon}, {options} }});"""
    pi.write(".pi/agent/extensions/unstuck.ts", source)


class Rpc:
    def __init__(self, pi):
        self.process = pi.spawn([pi.program, "--mode", "rpc"], stdin=subprocess.PIPE)
        self.seen = []
        self._lines = queue.Queue()
        threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)], daemon=True).start()

    def send(self, type, **fields):
        print(json.dumps({"type": type, **fields}), file=self.process.stdin, flush=True)

    def until(self, **fields):
        while True:
            self.seen.append(record := json.loads(self._next_line()))
            assert record["type"] != "extension_error", record
            if fields.items() <= record.items():
                return record

    def _next_line(self):
        try:
            return self._lines.get(timeout=60)
        except queue.Empty:
            raise AssertionError(f"Pi fell silent, having told the person {self.notices}") from None

    def prompt(self, message):
        self.send("prompt", message=message)
        self.until(type="agent_settled")

    def command(self, line):
        """Returns the last thing that the command told the person."""
        self.send("prompt", message=line)
        self.until(type="response", command="prompt")
        return self.notices[-1]

    def footer(self, key):
        return [record.get("statusText") for record in self.seen if record.get("statusKey") == key]

    @property
    def notices(self):
        return [record["message"] for record in self.seen if record.get("method") == "notify"]


class Terminal:
    def __init__(self, pi):
        self._keyboard, side = pty.openpty()
        termios.tcsetwinsize(side, (50, 160))
        pi.spawn([pi.program], stdin=side, stdout=side, stderr=side, env=pi.env | {"TERM": "xterm-256color"})
        os.close(side)
        self._output = b""
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with os.fdopen(self._keyboard, "rb", buffering=0) as screen:
            try:
                while chunk := screen.read(65536):
                    self._output += chunk
            except OSError:
                return

    @property
    def text(self):
        """All that was drawn since the last key."""
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", self._output.decode(errors="replace"))

    def press(self, keys):
        self._output = b""
        os.write(self._keyboard, keys.encode())

    def enter(self, line):
        self.press(line)
        self.expect(line)
        self.press("\r")

    def expect(self, text):
        try:
            wait_until(lambda: text in self.text)
        except AssertionError as missing:
            missing.add_note(f"{text!r} is not in {self.text[-3000:]}")
            raise
