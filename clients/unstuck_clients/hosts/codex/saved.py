"""Codex's rollouts. `response_item` records hold the conversation, and most `event_msg` only echo it."""

import re
from collections.abc import Iterator

from unstuck.for_clients import MARKER

from ...formats.apis.messages import add_item
from ...formats.builder import ReportBuilder
from ...formats.content import flatten, text_of
from ...formats.fields import (
    Record,
    as_record,
    as_records,
    as_text,
    count,
    identifier,
    moment,
    parsed,
    seconds,
    tokens_of,
)
from ...formats.transcripts.run import Run
from ...formats.transcripts.steps import StepBuilder
from ...formats.transcripts.store import Store
from ...formats.transcripts.tree import left_out
from .output import is_rejection

_FROM_HOST = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|user_shell_command|skill"
    r"|turn_aborted|subagent_notification|hook_prompt|goal_context)\b)"
)
# What Codex puts above a command's output changes with every call.
_INCIDENTAL = re.compile(r"^(?:Chunk ID|Wall time|Original token count)\b.*\n", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
_WALL_TIME = re.compile(r"^Wall time:? (\d{1,9}(?:\.\d+)?) seconds", re.MULTILINE)

STORE = Store(".codex", {"CODEX_HOME": ""}, ("sessions/**/rollout-*", "archived_sessions/**/rollout-*"))


def recognises(record: Record) -> bool:
    return "payload" in record and record.get("type") in ("session_meta", "response_item", "event_msg")


def read(records: list[Record]) -> Iterator[Run]:
    meta = next((record for record in records if record.get("type") == "session_meta"), {})
    kept = _after_rollbacks(records)
    builder = StepBuilder()
    for record in kept:
        payload = as_record(record.get("payload"))
        builder.now = moment(record.get("timestamp"))
        match record.get("type"):
            case "turn_context":
                builder.may_ask = payload.get("approval_policy", "never") != "never"
            case "response_item":
                add_rollout_item(builder, payload)
            case "event_msg":
                _add_event(builder, payload)
            case "compacted":
                builder.compacted()
    notes = left_out(_replies(records) - _replies(kept))
    yield builder.finish(as_text(as_record(meta.get("payload")).get("id")), notes)


def _replies(records: list[Record]) -> int:
    return sum(as_record(record.get("payload")).get("role") == "assistant" for record in records)


def _after_rollbacks(records: list[Record]) -> list[Record]:
    kept: list[Record] = []
    turn_starts: list[int] = []
    for record in records:
        payload = as_record(record.get("payload"))
        if payload.get("type") == "thread_rolled_back":
            for _ in range(min(count(payload.get("num_turns")), len(turn_starts))):
                del kept[turn_starts.pop() :]
        elif payload.get("role") == "user" and not _is_injected(payload):
            turn_starts.append(len(kept))
        kept.append(record)
    return kept


def _is_injected(message: Record) -> bool:
    parts = as_record(message.get("internal_chat_message_metadata_passthrough")).get("content_item_metadata")
    authors = [as_record(part.get("provenance")).get("type") for part in as_records(parts)]
    by_harness = bool(authors) and all(author == "harness" for author in authors)
    return by_harness or _FROM_HOST.match(text_of(message.get("content"))) is not None


def add_rollout_item(builder: ReportBuilder, item: Record) -> None:
    match item:
        case {"role": "user"} if _is_injected(item):
            builder.injected(text_of(item.get("content")))
        case {"role": "developer"} if (text := text_of(item.get("content"))).startswith(MARKER):
            builder.injected(text)
        case {"role": "user"}:
            builder.prompt(text_of(item.get("content")), steers=True)
        case {"type": "function_call_output" | "custom_tool_call_output"}:
            text, digest = flatten(item.get("output"))
            text, error, duration_s = _output(text)
            builder.result(identifier(item.get("call_id")), text, error, digest, duration_s)
        case _:
            add_item(builder, item)


def _output(text: str) -> tuple[str, bool | None, float | None]:
    """The text, whether the call failed, and how long it took."""
    match parsed(text) if text.startswith('{"output"') else None:
        case {"output": str(output), "metadata": {"exit_code": int(code), **others}}:
            return output, code != 0, seconds(others.get("duration_seconds"))
    header, divider, body = text.partition("Output:\n")
    if "Wall time" not in header:
        return text, True if is_rejection(text) else None, None
    exited, took = _EXIT_CODE.search(header), _WALL_TIME.search(header)
    return (
        _INCIDENTAL.sub("", header) + divider + body,
        exited[1] != "0" if exited else None,
        float(took[1]) if took else None,
    )


def _add_event(builder: StepBuilder, event: Record) -> None:
    match event:
        case {"type": "token_count", "info": {"last_token_usage": usage}}:
            builder.spent(tokens_of(usage))
        case {"type": "turn_aborted"}:
            builder.infer_run_end(interrupted=True)
        case {"type": "error", "message": str(error)}:
            builder.failed(error)
        case {"type": "task_complete" | "turn_complete"}:
            if event.get("error"):
                builder.failed(as_text(as_record(event["error"]).get("message")))
            builder.infer_run_end()
