"""Gemini CLI's chats: one JSON document in older releases, and a log of changes to one in newer."""

import re
from collections.abc import Iterator

from ...formats.streams.translator import Record, as_record, as_records, as_text
from ...formats.transcripts.blocks import add_response, add_results, gemini_reply, is_summary, text_of
from ...formats.transcripts.conversation import Call, Conversation
from ...formats.transcripts.fields import identifier, tokens_of
from ...formats.transcripts.run import Run
from ...formats.transcripts.tree import left_out

_FROM_HOST = ("<session_context>", "<hook_context>", "System: ")
_PROCESS_GROUP = re.compile(r"^Process Group PGID: .*\n?", re.MULTILINE)
_FAILED = re.compile(r"^Exit Code: [1-9]", re.MULTILINE)


def recognises(record: Record) -> bool:
    if "sessionId" in record and "projectHash" in record:
        return True
    return any(message.get("type") == "gemini" for message in as_records(record.get("messages")) or [record])


def read(records: list[Record]) -> Iterator[Run]:
    messages, abandoned = _current_messages(records)
    conversation = Conversation()
    for message in messages:
        _add_message(conversation, message)
    session = next(filter(None, (as_text(record.get("sessionId")) for record in records)), None)
    yield Run(conversation.finish(), session, left_out(abandoned))


def _current_messages(records: list[Record]) -> tuple[list[Record], int]:
    """A message is written again whenever it grows. Also counts the responses that were rewound."""
    messages: dict[object, Record] = {}
    abandoned = 0
    for record in records:
        if "$rewindTo" in record:
            target = identifier(record["$rewindTo"])
            while target in messages:
                abandoned += messages.popitem()[1].get("type") == "gemini"
            continue
        changed = as_records(as_record(record.get("$set")).get("messages"))
        if changed and any(message["type"] == "gemini" for message in messages.values()):
            # A rewritten history holds nothing that the agent has not done already, but for a summary.
            changed = [message for message in changed if is_summary(text_of(message.get("content")))]
        for message in changed or as_records(record.get("messages")) or [record]:
            if "type" in message:
                messages[identifier(message.get("id")) or len(messages)] = message
    return list(messages.values()), abandoned


def _add_message(conversation: Conversation, message: Record) -> None:
    content = message.get("content")
    match message.get("type"):
        case "gemini":
            _add_response(conversation, message)
        case "user" if not add_results(conversation, content):
            text = text_of(content)
            if is_summary(text):
                conversation.compacted()
            elif text.startswith(_FROM_HOST):
                conversation.injected(text)
            else:
                conversation.prompt(text)
        case "error":
            conversation.failed(text_of(content))
        case "info" if text_of(content).startswith("Request cancelled"):
            conversation.end_run(interrupted=True)


def _add_response(conversation: Conversation, message: Record) -> None:
    conversation.begin_response()
    for thought in as_records(message.get("thoughts")):
        subject, description = as_text(thought.get("subject")), as_text(thought.get("description"))
        conversation.say("thinking", f"{subject}\n{description}\n" if subject else description)
    add_response(conversation, message.get("content"))
    conversation.spent(tokens_of(message.get("tokens")))
    calls = as_records(message.get("toolCalls"))
    for call in calls:
        conversation.call(Call(identifier(call.get("id")), as_text(call.get("name")), call.get("args")))
    for call in calls:
        if call.get("result") is not None:
            conversation.result(identifier(call.get("id")), *_result(call))


def _result(call: Record) -> tuple[str, bool]:
    parts = call["result"] if isinstance(call["result"], list) else [call["result"]]
    text = "\n".join(
        gemini_reply(reply)[0]
        if (reply := as_record(as_record(part).get("functionResponse")))
        else text_of(part)
        for part in parts
    )
    # A command that exits with an error still has the status "success".
    return _PROCESS_GROUP.sub("", text), call.get("status") == "error" or _FAILED.search(text) is not None
