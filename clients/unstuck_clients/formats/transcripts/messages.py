"""Message lists: OpenAI's chat messages and Responses items, Anthropic's messages, Gemini's contents."""

from collections.abc import Iterable
from typing import Any

from ..streams.translator import Record, as_record, as_records, as_text
from .blocks import INTERRUPTED, add_response, add_results, call_of, error_flag, is_summary, text_of
from .conversation import Conversation
from .fields import first, identifier, tokens_of
from .run import Run


def is_message(record: Record) -> bool:
    return isinstance(record.get("role"), str)


def read_messages(messages: Iterable[Any]) -> Run:
    """Step n is message n."""
    conversation = Conversation()
    unknown = 0
    for message in messages:
        conversation.begin_step()
        unknown += not add_message(conversation, as_record(message))
    left_out = {"messages of an unknown kind": unknown, "results of no known call": conversation.orphans}
    notes = [f"{what} were left out: {number:,}" for what, number in left_out.items() if number]
    return Run(conversation.finish(), notes=notes)


def add_message(conversation: Conversation, message: Record) -> bool:
    """False for a message of no kind that we know."""
    content = first(message, "content", "parts")
    match as_text(message.get("role")).strip().lower():
        case "system" | "developer":
            pass
        case "user" | "human":
            _add_user(conversation, content)
        case "assistant" | "model" | "ai":
            _add_assistant(conversation, message, content)
        case "tool" | "function":
            if not add_results(conversation, content):
                call_id = identifier(message.get("tool_call_id"))
                conversation.result(call_id, text_of(content), error_flag(message))
        case _:
            return add_item(conversation, message)
    return True


def add_item(conversation: Conversation, item: Record) -> bool:
    """One item of OpenAI's Responses API, other than a user's message."""
    match item:
        case {"type": "reasoning"}:
            conversation.say("thinking", text_of(item.get("content") or item.get("summary")))
        case {"type": "message", "role": "assistant"}:
            conversation.say("text", "")
            add_response(conversation, item.get("content"))
        case {"type": "function_call" | "custom_tool_call" | "local_shell_call"}:
            conversation.call(call_of(item))
        case {"type": "function_call_output" | "custom_tool_call_output" | "local_shell_call_output"}:
            conversation.result(identifier(item.get("call_id")), text_of(item.get("output")))
        case _:
            return False
    return True


def _add_user(conversation: Conversation, content: object) -> None:
    if add_results(conversation, content):
        return
    text = text_of(content)
    if is_summary(text):
        conversation.compacted()
    elif text.startswith(INTERRUPTED):
        conversation.end_run(interrupted=True)
    else:
        conversation.prompt(text)


def _add_assistant(conversation: Conversation, message: Record, content: object) -> None:
    # The Responses API spreads one response over several items.
    if message.get("type") != "message":
        conversation.begin_response()
    conversation.say("thinking", thinking_of(message))
    add_response(conversation, _without_think_tags(conversation, content))
    for call in as_records(message.get("tool_calls")) or as_records([message.get("function_call")]):
        conversation.call(call_of(call))
    conversation.spent(tokens_of(message.get("usage")))


def thinking_of(message: Record) -> str:
    for key in ("reasoning_content", "reasoning", "thinking"):
        if text := as_text(message.get(key)):
            return text
    details = as_records(message.get("reasoning_details"))
    return "".join(as_text(first(detail, "text", "summary")) for detail in details)


def _without_think_tags(conversation: Conversation, content: object) -> object:
    """Local models' servers often leave the thinking in the reply."""
    if not (isinstance(content, str) and content.lstrip().startswith("<think>")):
        return content
    thinking, _, text = content.lstrip().removeprefix("<think>").partition("</think>")
    conversation.say("thinking", thinking)
    return text
