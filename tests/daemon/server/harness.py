"""The server without its I/O, on a fake clock."""

import json

from tests.support import Clock, message
from unstuck.for_clients import Config
from unstuck.server.hub import Hub
from unstuck.server.peer import Peer
from unstuck.server.router import Router
from unstuck.server.table import SessionTable
from unstuck_protocol.framing import Lines


class Bench:
    def __init__(self, settings=None, **capabilities):
        self.clock = Clock()
        self.logged = []
        self.hub = Hub(
            SessionTable(lambda _: Config()), lambda *line, **fields: self.logged.append((line, fields))
        )
        self.router = Router(self.hub)
        self.peer = Peer(Lines())
        self.send("initialize", capabilities=capabilities, settings=settings)

    def write(self, document, peer=None):
        peer = peer or self.peer
        self.router.receive(peer, [json.dumps(document).encode()], self.clock.now)
        return self.output(peer)

    def send(self, method, id=None, peer=None, **params):
        return self.write(message(method, **params) | ({} if id is None else {"id": id}), peer)

    def answer(self, question, peer=None, **reply):
        return self.write({"jsonrpc": "2.0", "id": question["id"], **reply}, peer)

    def wait(self, seconds):
        self.clock.now += seconds
        self.hub.tick(self.clock.now)
        return self.output()

    def output(self, peer=None):
        return [json.loads(line) for line in (peer or self.peer).take_output().splitlines()]


def gist(output):
    """An event's type, another notification's or a question's method, or a response's id."""
    return [item.get("params", {}).get("type") or item.get("method") or item["id"] for item in output]
