"""What `opencode export` and `opencode run --format json` print."""

from collections.abc import Iterator

from ...formats.builder import RequestedCall
from ...formats.fields import (
    Record,
    Tokens,
    as_record,
    as_records,
    as_text,
    count,
    first,
    identifier,
    moment,
    tokens_of,
)
from ...formats.transcripts.run import Run
from ...formats.transcripts.steps import StepBuilder


def read_document(document: Record) -> Run | None:
    opening = as_records(document.get("messages"))[:1]
    return _read_export(document) if any("info" in it and "parts" in it for it in opening) else None


def _read_export(document: Record) -> Run:
    builder = StepBuilder()
    for message in as_records(document.get("messages")):
        info, parts = as_record(message.get("info")), as_records(message.get("parts"))
        builder.now = moment(as_record(info.get("time")).get("created"))
        if info.get("role") == "user":
            _add_user(builder, parts)
        elif info.get("summary") is not True:
            _add_assistant(builder, info, parts)
    return Run(builder.finish(), as_text(as_record(document.get("info")).get("id")) or None)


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
        yield _read_export({"info": {"id": session}, "messages": list(messages.values())})


def _add_user(builder: StepBuilder, parts: list[Record]) -> None:
    text = "\n".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")
    if any(part.get("type") == "compaction" for part in parts):
        builder.compacted()
    elif all(part.get("synthetic") for part in parts):
        builder.injected(text)
    else:
        builder.prompt(text, steers=True)


def _add_assistant(builder: StepBuilder, info: Record, parts: list[Record]) -> None:
    error = as_record(info.get("error"))
    if parts or not error:
        builder.begin_response()
        if tokens := tokens_of(info.get("tokens")):
            builder.spent(tokens.plus(Tokens(written=count(info["tokens"].get("reasoning")))))
    for part in parts:
        if part.get("type") in ("text", "reasoning"):
            builder.say("text" if part["type"] == "text" else "thinking", as_text(part.get("text")))
    tools = [(part, as_record(part.get("state"))) for part in parts if part.get("type") == "tool"]
    for part, state in tools:
        builder.call(
            RequestedCall(identifier(part.get("callID")), as_text(part.get("tool")), state.get("input"))
        )
    for part, state in tools:
        if state.get("status") in ("completed", "error"):
            call_id, times = identifier(part.get("callID")), as_record(state.get("time"))
            builder.now = moment(times.get("start"))
            builder.started(call_id)
            builder.now = moment(times.get("end"))
            builder.result(
                call_id, as_text(first(state, "output", "error")), _failed(part.get("tool"), state)
            )
    if error.get("name") == "MessageAbortedError":
        builder.infer_run_end(interrupted=True)
    elif error:
        builder.failed(as_text(as_record(error.get("data")).get("message")))


def _failed(tool: object, state: Record) -> bool | None:
    # A call that opencode rejects "completes" as a call of the tool `invalid`.
    if state["status"] == "error" or tool == "invalid":
        return True
    code = as_record(state.get("metadata")).get("exit")
    return code != 0 if isinstance(code, int) else None if tool == "bash" else False
