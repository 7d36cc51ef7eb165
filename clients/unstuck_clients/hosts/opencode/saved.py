"""What `opencode export` and `opencode run --format json` print."""

from collections.abc import Iterator

from ...formats.streams.translator import Record, as_record, as_records, as_text
from ...formats.transcripts.conversation import Call, Conversation
from ...formats.transcripts.fields import first, identifier, tokens_of
from ...formats.transcripts.run import Run


def is_export(document: Record) -> bool:
    return any(
        "info" in message and "parts" in message for message in as_records(document.get("messages"))[:1]
    )


def read_export(document: Record) -> Run:
    conversation = Conversation()
    for message in as_records(document.get("messages")):
        info, parts = as_record(message.get("info")), as_records(message.get("parts"))
        if info.get("role") == "user":
            _add_user(conversation, parts)
        elif info.get("summary") is not True:
            _add_assistant(conversation, info, parts)
    return Run(conversation.finish(), as_text(as_record(document.get("info")).get("id")) or None)


def recognises(record: Record) -> bool:
    return "sessionID" in record and ("part" in record or record.get("type") == "error")


def read(records: list[Record]) -> Iterator[Run]:
    """The stream has the parts of the export's responses, and no prompts."""
    sessions: dict[str, dict[str, Record]] = {}
    for record in filter(recognises, records):
        part = as_record(record.get("part"))
        messages = sessions.setdefault(as_text(record["sessionID"]), {})
        message = messages.setdefault(as_text(part.get("messageID")), {"info": {}, "parts": []})
        message["parts"].append(part or None)
        message["info"] |= {
            key: (part or record)[key] for key in ("tokens", "error") if key in (part or record)
        }
    for session, messages in sessions.items():
        yield read_export({"info": {"id": session}, "messages": list(messages.values())})


def _add_user(conversation: Conversation, parts: list[Record]) -> None:
    text = "\n".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")
    if any(part.get("type") == "compaction" for part in parts):
        conversation.compacted()
    elif all(part.get("synthetic") for part in parts):
        conversation.injected(text)
    else:
        conversation.prompt(text, steers=True)


def _add_assistant(conversation: Conversation, info: Record, parts: list[Record]) -> None:
    error = as_record(info.get("error"))
    if parts or not error:
        conversation.begin_response()
        conversation.spent(tokens_of(info.get("tokens")))
    for part in parts:
        if part.get("type") in ("text", "reasoning"):
            conversation.say("text" if part["type"] == "text" else "thinking", as_text(part.get("text")))
    tools = [(part, as_record(part.get("state"))) for part in parts if part.get("type") == "tool"]
    for part, state in tools:
        conversation.call(Call(identifier(part.get("callID")), as_text(part.get("tool")), state.get("input")))
    for part, state in tools:
        if state.get("status") in ("completed", "error"):
            output = as_text(first(state, "output", "error"))
            conversation.result(identifier(part.get("callID")), output, state["status"] == "error")
    if error.get("name") == "MessageAbortedError":
        conversation.end_run(interrupted=True)
    elif error:
        conversation.failed(as_text(as_record(error.get("data")).get("message")))
