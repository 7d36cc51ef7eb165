"""Whole messages: OpenAI's chat messages and Responses items, Anthropic's messages, Gemini's contents."""

from ..builder import ReportBuilder
from ..content import text_of
from ..fields import Record, as_records, as_text, first, identifier, tokens_of
from .parts import INTERRUPTED, add_response, add_results, call_of, error_flag, is_summary


def is_message(record: Record) -> bool:
    return isinstance(record.get("role"), str)


def add_message(builder: ReportBuilder, message: Record) -> bool:
    """False for a message of no kind that we know."""
    content = first(message, "content", "parts")
    match as_text(message.get("role")).strip().lower():
        case "system" | "developer":
            pass
        case "user" | "human":
            _add_user(builder, content)
        case "assistant" | "model" | "ai":
            _add_assistant(builder, message, content)
        case "tool" | "function":
            if not add_results(builder, content):
                call_id = identifier(message.get("tool_call_id"))
                builder.result(call_id, content, error_flag(message))
        case _:
            return add_item(builder, message)
    return True


def add_item(builder: ReportBuilder, item: Record) -> bool:
    """One item of OpenAI's Responses API, other than a user's message."""
    match item:
        case {"type": "reasoning"}:
            builder.continue_response()
            builder.say("thinking", text_of(item.get("content") or item.get("summary")))
        case {"type": "message", "role": "assistant"}:
            builder.continue_response()
            add_response(builder, item.get("content"))
        case {"type": "function_call" | "custom_tool_call" | "local_shell_call"}:
            builder.call(call_of(item))
        case {"type": "function_call_output" | "custom_tool_call_output" | "local_shell_call_output"}:
            builder.result(identifier(item.get("call_id")), item.get("output"))
        case _:
            return False
    return True


def _add_user(builder: ReportBuilder, content: object) -> None:
    if add_results(builder, content):
        return
    text = text_of(content)
    if is_summary(text):
        builder.compacted()
    elif text.startswith(INTERRUPTED):
        builder.infer_run_end(interrupted=True)
    else:
        builder.prompt(text)


def _add_assistant(builder: ReportBuilder, message: Record, content: object) -> None:
    # The Responses API spreads one response over several items.
    if message.get("type") != "message":
        builder.end_turn()
    builder.continue_response()
    builder.say("thinking", thinking_of(message))
    add_response(builder, _without_think_tags(builder, content))
    for call in as_records(message.get("tool_calls")) or as_records([message.get("function_call")]):
        builder.call(call_of(call))
    builder.spent(tokens_of(message.get("usage")))


def thinking_of(message: Record) -> str:
    for key in ("reasoning_content", "reasoning", "thinking"):
        if text := as_text(message.get(key)):
            return text
    details = as_records(message.get("reasoning_details"))
    return "".join(as_text(first(detail, "text", "summary")) for detail in details)


def _without_think_tags(builder: ReportBuilder, content: object) -> object:
    """Local models' servers often leave the thinking in the reply."""
    if not (isinstance(content, str) and content.lstrip().startswith("<think>")):
        return content
    thinking, _, text = content.lstrip().removeprefix("<think>").partition("</think>")
    builder.say("thinking", thinking)
    return text
