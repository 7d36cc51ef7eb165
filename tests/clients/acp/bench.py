"""The deciding part on a fake clock, with the test playing both editor and agent."""

import itertools
import json

from tests.support import LOOP
from unstuck.for_clients import Config
from unstuck_clients.routes.acp.proxy import Proxy


def line(message):
    return (
        json.dumps(message if isinstance(message, list) else {"jsonrpc": "2.0", **message}).encode() + b"\n"
    )


def text(words):
    return [{"type": "content", "content": {"type": "text", "text": words}}]


class Bench:
    def __init__(self, **settings):
        self.folders = []
        self.proxy = Proxy(lambda cwd: self.folders.append(cwd) or Config(settings))
        self.now = 0.0
        self.call_ids = map(str, itertools.count())

    def editor(self, **message):
        self.proxy.from_editor(line(message), self.now)

    def agent(self, **message):
        self.proxy.from_agent(line(message), self.now)

    def prompt(self, words="Fix the total.", id=1):
        params = {"sessionId": "s", "prompt": [{"type": "text", "text": words}]}
        self.editor(id=id, method="session/prompt", params=params)

    def update(self, variant, **fields):
        params = {"sessionId": "s", "update": {"sessionUpdate": variant, **fields}}
        self.agent(method="session/update", params=params)

    def loop(self):
        self.update("agent_thought_chunk", content={"type": "text", "text": LOOP})

    def call(self, start, **end):
        id = next(self.call_ids)
        self.update("tool_call", toolCallId=id, **start)
        self.update("tool_call_update", toolCallId=id, **{"status": "completed", **end})

    def answer(self, reason="cancelled", id=1):
        self.agent(id=id, result={"stopReason": reason})

    def wait(self, seconds):
        self.now += seconds
        self.proxy.tick(self.now)

    @property
    def to_agent(self):
        return [json.loads(each) for each in self.proxy.out.to_agent if each]

    @property
    def to_editor(self):
        return [json.loads(each) for each in self.proxy.out.to_editor if each]

    @property
    def methods(self):
        """What the agent has been asked."""
        return [each["method"].removeprefix("session/") for each in self.to_agent if "method" in each]

    @property
    def answers(self):
        """The editor's: each stop reason or error code."""
        replies = [each for each in self.to_editor if "id" in each and "method" not in each]
        return [
            each["error"]["code"] if "error" in each else each["result"].get("stopReason") for each in replies
        ]

    def updates(self, variant):
        updates = [
            each["params"]["update"] for each in self.to_editor if each.get("method") == "session/update"
        ]
        return [update for update in updates if update["sessionUpdate"] == variant]

    @property
    def shown(self):
        return "".join(update["content"]["text"] for update in self.updates("agent_message_chunk"))
