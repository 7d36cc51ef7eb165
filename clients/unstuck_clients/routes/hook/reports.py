"""The protocol's reports, as plain JSON."""

from ...formats.content import digest_of, flatten, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]
# A method, and its params other than the session.
Message = tuple[str, Json]

TURN_END: Message = ("turn/end", {})
COMPACTED: Message = ("context/compacted", {})
CORRECTION_LOST: Message = ("correction/lost", {})


def prompt(text: object, origin: str | None = None) -> Message:
    return "prompt", {"text": text_of(text), "origin": origin}


def tool_result(
    name: object,
    args: object,
    content: object,
    error: bool | None,
    *unseen: object,
    duration_s: float | None = None,
) -> Message:
    """`unseen` is what else tells this result from another."""
    text, attached = flatten(content)
    digest = digest_of(attached, *unseen) if attached or any(unseen) else None
    facts = {"error": error, "digest": digest, "duration_s": duration_s}
    return "tool/result", {"name": str(name), "args": args, "result": text, **facts}


def answer_in(reply: str) -> list[Message]:
    """A reply that may answer a correction. Others are not sent: it is too late to cut them."""
    if "deliberate" not in reply.lower():
        return []
    return [("stream/delta", {"channel": "text", "text": reply}), ("stream/end", {})]


def seconds_between(start: object, end: object) -> float | None:
    """Of two ISO 8601 times."""
    from datetime import datetime

    try:
        return max((datetime.fromisoformat(str(end)) - datetime.fromisoformat(str(start))).total_seconds(), 0)
    except (ValueError, TypeError):
        return None
