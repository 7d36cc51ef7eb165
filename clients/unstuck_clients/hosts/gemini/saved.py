"""Gemini CLI's chats: one JSON document in older releases, and a log of changes to one in newer."""

from collections.abc import Iterator

from ...formats.apis.parts import add_response, add_results, function_response, is_summary
from ...formats.builder import RequestedCall
from ...formats.content import flatten, text_of
from ...formats.fields import Record, as_record, as_records, as_text, identifier, moment, tokens_of
from ...formats.transcripts.run import Run
from ...formats.transcripts.steps import StepBuilder
from ...formats.transcripts.store import Store
from ...formats.transcripts.tree import left_out
from .output import FROM_HOST, SHELL, command_failed, split_hook_context, unwrapped

STORE = Store(".gemini", {"GEMINI_CLI_HOME": ".gemini"}, ("tmp/*/chats/**/*.json*",), ("tool-outputs",))


def recognises(record: Record) -> bool:
    if "sessionId" in record and "projectHash" in record:
        return True
    return any(message.get("type") == "gemini" for message in as_records(record.get("messages")) or [record])


def read_document(document: Record) -> Run | None:
    return next(read([document])) if recognises(document) else None


def read(records: list[Record]) -> Iterator[Run]:
    messages, abandoned = _current_messages(records)
    builder = StepBuilder()
    # A chat does not say which calls the person was asked about.
    builder.may_ask = True
    for message in messages:
        builder.now = moment(message.get("timestamp"))
        _add_message(builder, message)
    session = next(filter(None, (as_text(record.get("sessionId")) for record in records)), None)
    yield builder.finish(session, left_out(abandoned))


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


def _add_message(builder: StepBuilder, message: Record) -> None:
    content = message.get("content")
    match "gemini" if message.get("toolCalls") else message.get("type"):
        case "gemini":
            _add_response(builder, message)
        case "user" if any("functionResponse" in part for part in as_records(content)):
            # Most results stand beside their calls already.
            if builder.open_calls:
                add_results(builder, content)
        case "user":
            text = "\n".join(as_text(part.get("text")) for part in as_records(content)) or text_of(content)
            if is_summary(text):
                builder.compacted()
            elif text.startswith(FROM_HOST):
                builder.injected(text)
            else:
                builder.prompt(text)
        case "error":
            builder.failed(text_of(content))
        case "info" if text_of(content).startswith("Request cancelled"):
            builder.infer_run_end(interrupted=True)


def _add_response(builder: StepBuilder, message: Record) -> None:
    builder.begin_response()
    for thought in as_records(message.get("thoughts")):
        subject, description = as_text(thought.get("subject")), as_text(thought.get("description"))
        builder.say("thinking", f"{subject}\n{description}\n" if subject else description)
    add_response(builder, message.get("content"))
    builder.spent(tokens_of(message.get("tokens")))
    calls = as_records(message.get("toolCalls"))
    for call in calls:
        builder.call(RequestedCall(identifier(call.get("id")), as_text(call.get("name")), call.get("args")))
    for call in calls:
        if call.get("result") is not None:
            builder.now = moment(call.get("timestamp"))
            _add_result(builder, call)


def _add_result(builder: StepBuilder, call: Record) -> None:
    parts = call["result"] if isinstance(call["result"], list) else [call["result"]]
    answers = [as_record(as_record(part).get("functionResponse")) for part in parts]
    text, digest = flatten(
        [function_response(it)[0] if it else part for it, part in zip(answers, parts, strict=True)]
    )
    text, context = split_hook_context(text)
    error = {"error": True, "success": False}.get(as_text(call.get("status")))
    if call.get("name") == SHELL and not error:
        error = command_failed(text)
    builder.result(identifier(call.get("id")), unwrapped(text), error, digest)
    if context:
        builder.injected(context)
