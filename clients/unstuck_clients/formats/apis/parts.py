"""The parts of a message: text, thinking, calls and results."""

import re
from typing import Any

from unstuck_protocol import Channel

from ..builder import ReportBuilder, RequestedCall
from ..content import text_of
from ..fields import Record, as_record, as_records, as_text, first, identifier, parsed

# The mark of a person pressing Esc, which message lists made from a host's sessions keep.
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


def call_of(block: Record) -> RequestedCall:
    body = as_record(first(block, "function", "custom", "functionCall")) or block
    given = first(body, "arguments", "input", "args", "action")
    name = as_text(body.get("name")) or as_text(block.get("type")) or "tool"
    call_id = identifier(first(block, "call_id", "toolCallId", "id") or body.get("id"))
    written = given if isinstance(given, str) else None
    return RequestedCall(call_id, name, parsed(written) if written else given, written)


def add_response(builder: ReportBuilder, content: object) -> None:
    """Adds a message's content, as text or as parts, to the response under way."""
    blocks: list[Any] = content if isinstance(content, list) else [content]
    for block in blocks:
        match block:
            case {"type": "thinking" | "reasoning"} | {"thought": True}:
                builder.say("thinking", text_of(first(block, "thinking", "text", "reasoning")))
            case str(text) | {"text": str(text)} | {"refusal": str(text)}:
                builder.say("text", text)
            case {"type": "tool_use" | "server_tool_use" | "mcp_tool_use" | "toolCall"} | {"functionCall": _}:
                builder.call(call_of(block))
            case {"type": str(kind), "tool_use_id": _} if kind.endswith("tool_result"):
                add_results(builder, [block])


def add_streamed_response(builder: ReportBuilder, content: object, streamed: set[Channel]) -> None:
    """A stream's whole message repeats the channels that came as deltas."""
    for block in as_records(content):
        if (kind := block.get("type")) in ("tool_use", "toolCall"):
            builder.announce(*call_of(block)[:3])
        elif kind in ("thinking", "text") and kind not in streamed:
            builder.say(kind, as_text(block.get(kind)))


def add_results(builder: ReportBuilder, content: object) -> bool:
    """Adds the tool results among a message's parts. Were there any?"""
    results = [it for it in as_records(content) if "tool_use_id" in it or "functionResponse" in it]
    for block in results:
        if answer := as_record(block.get("functionResponse")):
            builder.result(identifier(answer.get("id")), *function_response(answer))
        else:
            builder.result(identifier(block.get("tool_use_id")), block.get("content"), error_flag(block))
    return bool(results)


def error_flag(result: Record) -> bool | None:
    flag = first(result, "is_error", "isError")
    return flag if isinstance(flag, bool) else None


def function_response(answer: Record) -> tuple[str, bool | None]:
    """Gemini's API has a place for an error, and none for a success."""
    response = as_record(answer.get("response"))
    return text_of(first(response, "output", "error") or response), bool(response.get("error")) or None
