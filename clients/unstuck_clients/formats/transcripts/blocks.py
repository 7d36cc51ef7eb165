"""The parts of a message, as Anthropic, OpenAI, Gemini and Pi write them."""

import json
import re
from typing import Any

from ..streams.content import stand_in
from ..streams.translator import Record, as_record, as_records, as_text
from .conversation import Call, Conversation
from .fields import first, identifier, parsed

# Claude Code's words for the person pressing Esc, which message lists made from its sessions keep.
INTERRUPTED = "[Request interrupted by user"
_COMPACTED = re.compile(
    r"\s*(?:[\[(<](?:[^\])>\n]{0,60}(?:compact|condens)"
    r"|(?=[^\])>\n]{0,60}(?:context|conversation|history|messages))[^\])>\n]{0,60}(?:summar|truncat))"
    r"|This session is being continued from a previous conversation"
    r"|The conversation history before this point was compacted"
    r"|Another language model started to solve this problem"
    r"|(?:\w{1,20} ){1,3}(?:messages|context|conversation|history) (?:was|were|has been|have been)"
    r" (?:compacted|condensed|summari[sz]ed)|<summary>|<state_snapshot>)",
    re.IGNORECASE,
)


def is_summary(text: str) -> bool:
    """Does this message stand in for a history that the host has dropped?"""
    return _COMPACTED.match(text) is not None


def text_of(content: object) -> str:
    """A picture gets a stand-in, so that two screenshots differ as they did for the model."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(map(_text_of_part, content))
    return _text_of_part(content)


def _text_of_part(part: object) -> str:
    match part:
        case str(text) | {"text": str(text), "type": _}:
            return text
        case {"text": str(text), **others} if others.keys() <= {"thought", "thoughtSignature"}:
            return text
        case {"type": "image" | "image_url" | "input_image" | "document"} | {"inlineData": _}:
            return stand_in(part)
        case _:
            return json.dumps(part, ensure_ascii=False)


def call_of(block: Record) -> Call:
    body = as_record(first(block, "function", "custom", "functionCall")) or block
    given = first(body, "arguments", "input", "args", "action")
    name = as_text(body.get("name")) or as_text(block.get("type")) or "tool"
    call_id = identifier(first(block, "call_id", "id") or body.get("id"))
    return Call(call_id, name, parsed(given), given) if isinstance(given, str) else Call(call_id, name, given)


def add_response(conversation: Conversation, content: object) -> None:
    """Adds a message's content, as text or as parts, to the response under way."""
    blocks: list[Any] = content if isinstance(content, list) else [content]
    for block in blocks:
        match block:
            case {"type": "thinking" | "reasoning"} | {"thought": True}:
                conversation.say("thinking", text_of(first(block, "thinking", "text", "reasoning")))
            case str(text) | {"text": str(text)} | {"refusal": str(text)}:
                conversation.say("text", text)
            case {"type": "tool_use" | "server_tool_use" | "mcp_tool_use" | "toolCall"} | {"functionCall": _}:
                conversation.call(call_of(block))
            case {"type": str(kind), "tool_use_id": _} if kind.endswith("tool_result"):
                add_results(conversation, [block])


def add_results(conversation: Conversation, content: object) -> bool:
    """Adds the tool results among a message's parts. Were there any?"""
    found = False
    for block in as_records(content):
        match block:
            case {"tool_use_id": call_id}:
                conversation.result(identifier(call_id), text_of(block.get("content")), error_flag(block))
            case {"functionResponse": dict(reply)}:
                conversation.result(identifier(reply.get("id")), *gemini_reply(reply))
            case _:
                continue
        found = True
    return found


def error_flag(result: Record) -> bool | None:
    flag = first(result, "is_error", "isError")
    return flag if isinstance(flag, bool) else None


def gemini_reply(reply: Record) -> tuple[str, bool]:
    response = as_record(reply.get("response"))
    return text_of(first(response, "output", "error") or response), bool(response.get("error"))
