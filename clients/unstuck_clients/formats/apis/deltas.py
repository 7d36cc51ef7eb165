"""What the model wrote in one event of a streamed response. Any other event gives nothing."""

from unstuck_protocol import Channel

from ..fields import Record, as_record, as_records, as_text
from .messages import thinking_of

Deltas = list[tuple[Channel, str]]

# The field of a delta, or an event's type, says which channel it belongs to.
_MESSAGES: dict[str, Channel] = {"thinking": "thinking", "text": "text", "partial_json": "tool_args"}
_RESPONSES: dict[str, Channel] = {
    "response.reasoning_text.delta": "thinking",
    "response.reasoning_summary_text.delta": "thinking",
    "response.output_text.delta": "text",
    "response.function_call_arguments.delta": "tool_args",
    "response.custom_tool_call_input.delta": "tool_args",
}


def chat_deltas(chunk: Record) -> Deltas:
    """Of several choices, only the first is followed."""
    choices = [choice for choice in as_records(chunk.get("choices")) if not choice.get("index")]
    delta = as_record(choices[0].get("delta")) if choices else {}
    deltas: Deltas = [("thinking", thinking_of(delta)), ("text", as_text(delta.get("content")))]
    for call in as_records(delta.get("tool_calls")):
        deltas.append(("tool_args", as_text(as_record(call.get("function")).get("arguments"))))
    return [(channel, text) for channel, text in deltas if text]


def messages_deltas(event: Record) -> Deltas:
    delta = as_record(event.get("delta"))
    return [(channel, text) for key, channel in _MESSAGES.items() if (text := as_text(delta.get(key)))]


def responses_deltas(event: Record) -> Deltas:
    channel, text = _RESPONSES.get(as_text(event.get("type"))), as_text(event.get("delta"))
    return [(channel, text)] if channel and text else []
