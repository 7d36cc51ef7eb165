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


def prompt(text: object, origin: str | None = None) -> Message:
    return "prompt", {"text": text_of(text), "origin": origin}


def tool_result(name: object, args: object, content: object, error: bool | None, *unseen: object) -> Message:
    """`unseen` is what else tells this result from another."""
    text, attached = flatten(content)
    digest = digest_of(attached, *unseen) if attached or any(unseen) else None
    return "tool/result", {"name": str(name), "args": args, "result": text, "error": error, "digest": digest}
