"""Pi's session files."""

from collections.abc import Iterator

from ...formats.apis.parts import add_response, error_flag
from ...formats.content import text_of
from ...formats.fields import Record, as_record, as_text, identifier, moment, seconds, tokens_of
from ...formats.transcripts.run import Run
from ...formats.transcripts.steps import StepBuilder
from ...formats.transcripts.store import Store
from ...formats.transcripts.tree import active_paths, left_out

STORE = Store(
    ".pi/agent/sessions",
    {"PI_CODING_AGENT_SESSION_DIR": "", "PI_CODING_AGENT_DIR": "sessions"},
    ("**/*.jsonl",),
    top=".pi",
)


def recognises(record: Record) -> bool:
    return record.get("type") == "message" and "role" in as_record(record.get("message"))


def read(records: list[Record]) -> Iterator[Run]:
    header = next((record for record in records if record.get("type") == "session"), {})
    entries = [record for record in records if record.get("type") != "session"]
    paths = active_paths(entries, "id", lambda entry: entry.get("parentId"), lambda entry: "id" in entry)
    abandoned = _responses(entries) - sum(map(_responses, paths))
    for path in paths:
        builder = StepBuilder()
        for entry in path:
            _add_entry(builder, entry)
        run = builder.finish(as_text(header.get("id")), left_out(abandoned))
        if run.steps:
            yield run
            abandoned = 0


def _responses(entries: list[Record]) -> int:
    return sum(as_record(entry.get("message")).get("role") == "assistant" for entry in entries)


def _add_entry(builder: StepBuilder, entry: Record) -> None:
    message = as_record(entry.get("message")) or entry
    content = message.get("content")
    builder.now = moment(entry.get("timestamp"))
    match message.get("role") or entry.get("type"):
        case "user":
            builder.prompt(text_of(content), steers=True)
        case "assistant":
            _add_assistant(builder, message)
        case "toolResult":
            took = seconds(message.get("durationMs"), 1000)
            builder.result(identifier(message.get("toolCallId")), content, error_flag(message), None, took)
        case "custom_message" | "custom" | "hookMessage" if content is not None:
            builder.injected(text_of(content))
        case "compaction":
            builder.compacted()


def _add_assistant(builder: StepBuilder, message: Record) -> None:
    ending = message.get("stopReason")
    if message.get("content") or ending not in ("error", "aborted"):
        builder.begin_response()
        add_response(builder, message.get("content"))
        builder.spent(tokens_of(message.get("usage")))
    if ending == "error":
        builder.failed(as_text(message.get("errorMessage")))
    elif ending == "aborted":
        builder.infer_run_end(interrupted=True)
