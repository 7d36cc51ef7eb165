"""An editor built on the protocol's own SDK."""

import asyncio
from contextlib import asynccontextmanager

import acp
from acp.schema import AllowedOutcome, RequestPermissionResponse, TextContentBlock

from tests.support import UNSTUCK


class Editor:
    def __init__(self):
        self.updates = []
        self.person_is_away = False
        self.asked = asyncio.Event()

    async def session_update(self, session_id, update, **_):
        self.updates.append((session_id, update))

    async def request_permission(self, session_id, tool_call, options, **_):
        self.asked.set()
        if self.person_is_away:
            await asyncio.Future()
        allow = next(option for option in options if option.kind == "allow_once")
        return RequestPermissionResponse(
            outcome=AllowedOutcome(outcome="selected", option_id=allow.option_id)
        )

    async def open(self, cwd):
        return (await self.agent.new_session(cwd=str(cwd), mcp_servers=[])).session_id

    async def ask(self, session, text):
        """The stop reason, or the error."""
        try:
            return (
                await self.agent.prompt(session_id=session, prompt=[TextContentBlock(text=text)])
            ).stop_reason
        except acp.RequestError as error:
            return error

    def read(self, session):
        """What the person sees of the agent's messages."""
        return "".join(
            update.content.text
            for name, update in self.updates
            if name == session and update.session_update == "agent_message_chunk"
        )


@asynccontextmanager
async def guarded(*agent, options=(), **spawn):
    editor = Editor()
    command = [UNSTUCK, "acp", *options, "--", *agent]
    spawned = acp.spawn_agent_process(editor, *command, transport_kwargs={"stderr": None}, **spawn)
    async with spawned as (editor.agent, _process):
        await editor.agent.initialize(protocol_version=1)
        yield editor
