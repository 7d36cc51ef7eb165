"""opencode's database, what `opencode export` and `opencode run --format json` print, and dumps of either."""

import json
import sqlite3
from collections.abc import Iterator

from unstuck.for_clients import MARKER

from ...formats.builder import ReportBuilder, RequestedCall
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
    parsed,
    tokens_of,
)
from ...formats.transcripts.run import Run
from ...formats.transcripts.steps import StepBuilder
from ...formats.transcripts.store import Store
from ...formats.transcripts.tree import left_out

STORE = Store(".local/share/opencode", {"XDG_DATA_HOME": "opencode"}, ("opencode*.db",), ("tool-output",))


def read_database(database: sqlite3.Connection) -> Iterator[bytes] | None:
    """Each session that has messages, as its export. The other tables, which hold sign-ins, are not read."""
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if not tables >= {"session", "message", "part"}:
        return None
    sessions = database.execute("SELECT id, revert FROM session ORDER BY time_created, id").fetchall()
    return filter(None, (_export(database, *session) for session in sessions))


def _export(database: sqlite3.Connection, session: str, revert: str | None) -> bytes:
    """The rows' JSON is put together as it is, so that the workers do the parsing."""
    messages = []
    rows = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    for name, info in database.execute(rows, (session,)):
        parts = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (name,))
        joined = ",".join(part for (part,) in parts)
        messages.append(f'{{"id":{json.dumps(name)},"info":{info},"parts":[{joined}]}}')
    header = f'{{"id":{json.dumps(session)},"revert":{revert or "null"}}}'
    return f'{{"info":{header},"messages":[{",".join(messages)}]}}'.encode() if messages else b""


def read_document(document: Record) -> Run | None:
    messages = [_flat(message) for message in as_records(document.get("messages"))]
    if not any(map(_is_ours, as_records(document.get("messages")))):
        return None
    session = _flat(as_record(first(document, "info", "session")))
    undone = as_record(session.get("revert")).get("messageID")
    end = next((at for at, it in enumerate(messages) if undone and it.get("id") == undone), len(messages))
    builder = StepBuilder()
    _add_messages(builder, messages[:end])
    notes = left_out(sum(message.get("role") == "assistant" for message in messages[end:]))
    return builder.finish(as_text(session.get("id") or document.get("session")), notes)


def _is_ours(message: Record) -> bool:
    """Gemini's contents have a role and parts too, but their parts have no type."""
    parts = map(_flat, as_records(message.get("parts")))
    return ("info" in message and "parts" in message) or any(
        part.get("type") in ("tool", "step-finish") for part in parts
    )


def _flat(row: Record) -> Record:
    """An export has a message's fields under `info`; a dump has them under `data` or at the top."""
    inner = first(row, "info", "data")
    return row | as_record(parsed(inner) if isinstance(inner, str) else inner)


def _add_messages(builder: StepBuilder, messages: list[Record]) -> None:
    for message in messages:
        parts = [_flat(part) for part in as_records(message.get("parts"))]
        builder.now = moment(as_record(message.get("time")).get("created"))
        if message.get("role") == "user":
            _add_user(builder, parts)
        elif message.get("summary") is not True:
            _add_assistant(builder, message, parts)


def recognises(record: Record) -> bool:
    return "sessionID" in record and ("part" in record or record.get("type") == "error")


def read(records: list[Record]) -> Iterator[Run]:
    """The stream has the parts of the export's responses, and no prompts. A new session is a restart."""
    sessions: dict[str, dict[str, Record]] = {}
    for record in filter(recognises, records):
        part = as_record(record.get("part"))
        messages = sessions.setdefault(as_text(record["sessionID"]), {})
        message = messages.setdefault(
            as_text(part.get("messageID")), {"time": {"created": record.get("timestamp")}, "parts": []}
        )
        message["parts"].append(part or None)
        message |= {key: (part or record)[key] for key in ("tokens", "error") if key in (part or record)}
    builder = StepBuilder()
    for number, messages in enumerate(sessions.values()):
        if number:
            builder.restarted()
        _add_messages(builder, list(messages.values()))
    yield builder.finish(next(reversed(sessions), None))


def _add_user(builder: StepBuilder, parts: list[Record]) -> None:
    text = "\n".join(as_text(part.get("text")) for part in parts if part.get("type") == "text")
    if any(part.get("type") == "compaction" for part in parts):
        builder.compacted()
    # `opencode run` puts its message in quotes.
    elif all(part.get("synthetic") for part in parts) or text.removeprefix('"').startswith(MARKER):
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
    add_calls(builder, [part for part in parts if part.get("type") == "tool"])
    if error.get("name") == "MessageAbortedError":
        builder.infer_run_end(interrupted=True)
    elif error:
        builder.failed(as_text(as_record(error.get("data")).get("message")))


def add_calls(builder: ReportBuilder, parts: list[Record]) -> None:
    """All the calls of one response, and their results."""
    tools = [(part, as_record(part.get("state"))) for part in parts]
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
            builder.result(call_id, *_outcome(part.get("tool"), state))


def _outcome(tool: object, state: Record) -> tuple[str, bool | None]:
    metadata = as_record(state.get("metadata"))
    # A stop, ours too, marks the call under way as failed, even when its output is complete.
    if metadata.get("interrupted") and isinstance(metadata.get("output"), str):
        return metadata["output"], None
    return as_text(first(state, "output", "error")), _failed(tool, state)


def _failed(tool: object, state: Record) -> bool | None:
    # A call that opencode rejects "completes" as a call of the tool `invalid`.
    if state["status"] == "error" or tool == "invalid":
        return True
    code = as_record(state.get("metadata")).get("exit")
    return code != 0 if isinstance(code, int) else None if tool == "bash" else False
