"""An agent built on the protocol's own SDK. The words of the first prompt say how it behaves."""

import asyncio
import itertools
import os

import acp
from acp import schema

CIRCLE = "Wait, the setting might be in the other file, so let me think about that again. "


def block(text):
    return schema.TextContentBlock(text=text)


def thought(text):
    return schema.AgentThoughtChunk(content=block(text))


class Agent:
    def __init__(self):
        self.numbers = itertools.count()
        self.habits = {}
        self.cancelled = {}
        self.heard = {}

    def on_connect(self, editor):
        self.editor = editor

    async def initialize(self, protocol_version, **_):
        return schema.InitializeResponse(protocol_version=protocol_version)

    async def new_session(self, cwd, **_):
        return schema.NewSessionResponse(session_id=f"session-{next(self.numbers)}")

    async def load_session(self, cwd, session_id, **_):
        await self.editor.session_update(session_id, thought(CIRCLE * 200))
        return schema.LoadSessionResponse()

    async def ext_method(self, method, params):
        return {"heard": self.heard.get(params["session"], []), "supervised": os.getenv("UNSTUCK_SUPERVISED")}

    async def cancel(self, session_id, **_):
        self.heard[session_id].append("<cancel>")
        self.cancelled[session_id].set()

    async def prompt(self, session_id, prompt, **_):
        text = prompt[0].text
        self.heard.setdefault(session_id, []).append(text)
        self.cancelled[session_id] = asyncio.Event()
        corrected = text.startswith("[unstuck]")
        habits = self.habits[session_id] = self.habits[session_id] if corrected else text.split()
        if "works" in habits or (corrected and "learns" in habits):
            await self.editor.session_update(session_id, schema.AgentMessageChunk(content=block("Fixed it.")))
            return schema.PromptResponse(stop_reason="end_turn")
        if "asks" in habits:
            await asyncio.gather(self.ask(session_id), self.think(session_id))
        else:
            await (self.call if "calls" in habits else self.think)(session_id)
        if "raises" in habits:
            raise acp.RequestError(-32603, "aborted")
        return schema.PromptResponse(stop_reason="end_turn" if "finishes" in habits else "cancelled")

    async def ask(self, session):
        options = [schema.PermissionOption(option_id="yes", name="Yes", kind="allow_once")]
        call = schema.ToolCallUpdate(tool_call_id="risky", title="Delete the cache")
        answer = await self.editor.request_permission(session_id=session, tool_call=call, options=options)
        self.heard[session].append(f"<{answer.outcome.outcome}>")

    async def think(self, session):
        for _ in range(200):
            await self.editor.session_update(session, thought(CIRCLE))
        await self.cancelled[session].wait()

    async def call(self, session):
        for _ in range(12):
            id = f"call-{next(self.numbers)}"
            start = schema.ToolCallStart(
                tool_call_id=id, title="Run the tests", kind="execute", raw_input={"command": "pytest"}
            )
            output = [schema.ContentToolCallContent(content=block("FAILED test_a.py::test_total\n1 failed"))]
            await self.editor.session_update(session, start)
            await self.editor.session_update(
                session, schema.ToolCallProgress(tool_call_id=id, content=output)
            )
            await self.editor.session_update(
                session, schema.ToolCallProgress(tool_call_id=id, status="failed")
            )
        await self.cancelled[session].wait()


if __name__ == "__main__":
    asyncio.run(acp.run_agent(Agent()))
