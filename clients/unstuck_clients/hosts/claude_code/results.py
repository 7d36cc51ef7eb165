"""What Claude Code states of a call beside its result, in its stream and in its saved sessions."""

from ...formats.apis.parts import error_flag
from ...formats.builder import ReportBuilder
from ...formats.fields import Record, as_record, as_records, first, identifier, seconds


def result_blocks(record: Record) -> list[Record]:
    content = as_record(record.get("message")).get("content")
    return [block for block in as_records(content) if "tool_use_id" in block]


def add_results(builder: ReportBuilder, record: Record, ran_for: float | None = None) -> bool:
    """Were there any? `ran_for` is how long the call was seen to run."""
    blocks = result_blocks(record)
    details = as_record(first(record, "toolUseResult", "tool_use_result")) if len(blocks) == 1 else {}
    stated = seconds(first(details, "durationMs", "totalDurationMs"), 1000)
    for block in blocks:
        call_id, error = identifier(block["tool_use_id"]), error_flag(block) or _failed(block, details)
        builder.result(call_id, block.get("content"), error, duration_s=ran_for if stated is None else stated)
    return bool(blocks)


def _failed(block: Record, details: Record) -> bool | None:
    """Only a tool that did its work has details, but the command that it ran or looked at may have failed."""
    job = as_record(details.get("task")) or details
    if isinstance(code := job.get("exitCode"), int):
        return code != 0
    # The host excuses some exit codes, such as that of a grep with no match.
    unsure = first(details, "returnCodeInterpretation", "backgroundTaskId") or details.get("interrupted")
    if unsure or job.get("status", "completed") != "completed":
        return None
    return False if details else error_flag(block)
