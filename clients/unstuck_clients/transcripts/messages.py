"""Message lists."""

import json
import re
from collections.abc import Iterable
from typing import Any

from .conversation import Call, Conversation
from .run import Run

_COMPACTED = re.compile(
    r"\s*(?:[\[(<][^\])>\n]{0,60}(?:compact|summar|condens|truncat)"
    r"|This session is being continued from a previous conversation"
    r"|The conversation history before this point was compacted"
    r"|Another language model started to solve this problem|<state_snapshot>)",
    re.IGNORECASE,
)


def read_messages(messages: Iterable[Any]) -> Run:
    """Step n is message n."""
    conversation = Conversation()
    for message in messages:
        conversation.step()
        text = message.get("content") or ""
        match message.get("role"):
            case "user" if _COMPACTED.match(text):
                conversation.compacted()
            case "user" if text.startswith("[Request interrupted by user"):
                conversation.end_run(interrupted=True)
            case "user":
                conversation.prompt(text)
            case "assistant":
                calls = [_call(call) for call in message.get("tool_calls") or []]
                conversation.respond(message.get("reasoning_content") or "", text, calls)
            case "tool":
                conversation.result(message.get("tool_call_id") or "", text)
    return Run(conversation.finish())


def _call(call: Any) -> Call:
    written = call["function"]["arguments"]
    try:
        args = json.loads(written)
    except ValueError:
        args = written
    return Call(call.get("id") or "", call["function"]["name"], args, written)
