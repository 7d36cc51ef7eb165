"""What Claude Code states of a call beside its result, in its stream and in its saved sessions."""

from ...formats.apis.parts import error_flag
from ...formats.builder import ReportBuilder
from ...formats.fields import Record, as_record, as_records, first, identifier, seconds
from .details import command_failed


def result_blocks(record: Record) -> list[Record]:
    content = as_record(record.get("message")).get("content")
    return [block for block in as_records(content) if "tool_use_id" in block]


def add_results(builder: ReportBuilder, record: Record, ran_for: float | None = None) -> bool:
    """Were there any? `ran_for` is how long the call was seen to run."""
    blocks = result_blocks(record)
    details = as_record(first(record, "toolUseResult", "tool_use_result")) if len(blocks) == 1 else {}
    stated = seconds(first(details, "durationMs", "totalDurationMs"), 1000)
    for block in blocks:
        call_id, error = (
            identifier(block["tool_use_id"]),
            error_flag(block) or (command_failed(details) if details else error_flag(block)),
        )
        builder.result(call_id, block.get("content"), error, duration_s=ran_for if stated is None else stated)
    return bool(blocks)
