"""A step's own words, fit to be shown to a person."""

import json
import re

from unstuck.for_clients import MARKER
from unstuck_protocol import Channel, ContextCompacted, Prompt, RunEnd, StreamDelta, ToolResult

from ...formats.transcripts.run import Step
from ...printable import printable

CHANNELS: dict[Channel, str] = {"thinking": "thinking", "text": "reply", "tool_args": "tool arguments"}

# ECMA-48: a control sequence, a command string such as a title or a link, or a short escape.
_ESCAPE_CODE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]?"
)
_UNUSUAL = re.compile(r"[^\t\n -~]+")
# The joiners and spaces that ordinary text and emoji need.
_HARMLESS = "\u200c\u200d\u00a0\u202f\u3000"


def plain(text: str) -> str:
    """Without a terminal's escape codes, and with any other unprintable character spelled out."""
    text = _ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNUSUAL.sub(lambda found: printable(found[0], _HARMLESS), text)


def both_ends(text: str, limit: int, gap: str = " … ") -> str:
    """Plain, and cut in the middle, as an error is usually at the end. A `{}` in `gap` gets its size."""
    if len(text) <= limit + len(gap):
        return plain(text)
    # Codes go first, so that none is cut in two.
    text, half = _ESCAPE_CODE.sub("", text), limit // 2
    if len(text) > limit + len(gap):
        text = text[:half] + gap.format(len(text) - 2 * half) + text[-half:]
    return plain(text)


def one_line(text: str, limit: int) -> str:
    return both_ends(" ".join(_ESCAPE_CODE.sub("", text).split()), limit)


def channel_text(step: Step, channel: Channel | None) -> str:
    return "".join(
        report.text
        for report in step.reports
        if isinstance(report, StreamDelta) and report.channel == channel
    )


def calls_of(step: Step) -> list[ToolResult]:
    return [report for report in step.reports if isinstance(report, ToolResult)]


def words_of(step: Step) -> list[tuple[str, str]]:
    """All but the results of calls, each with what it is."""
    words = [(name, text) for channel, name in CHANNELS.items() if (text := channel_text(step, channel))]
    for report in step.reports:
        match report:
            case Prompt():
                words.append(("unstuck" if report.text.startswith(MARKER) else "prompt", report.text))
            case ContextCompacted():
                words.append(("compaction", ""))
            case RunEnd(error=str(error)):
                words.append(("error", error))
            case RunEnd(outcome=str(outcome)) if not words and not calls_of(step):
                words.append(("reply", outcome))
    return words


def arguments_of(call: ToolResult) -> str:
    """Text is given as it is, not as JSON would spell it."""
    if isinstance(call.args, dict) and len(call.args) > 1:
        return "\n".join(f"{key}: {_spelled(value)}" for key, value in call.args.items())
    if isinstance(call.args, dict) and call.args:
        ((key, value),) = call.args.items()
        return value if isinstance(value, str) else f"{key}: {_spelled(value)}"
    return _spelled(call.args) if call.args else ""


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
