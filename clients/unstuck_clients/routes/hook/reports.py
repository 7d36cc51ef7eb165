"""The protocol's reports, as plain JSON."""

import json
from zlib import crc32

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
    attached = list(unseen)
    report = {"name": str(name), "args": args, "result": text_of(content, attached), "error": error}
    return "tool/result", report | {"digest": digest(attached) if attached else None}


def digest(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return f"{crc32(text.encode(errors='replace')):08x}"


def text_of(content: object, attached: list[object] | None = None) -> str:
    """What the model reads of a result: text, a list of parts, or a tool's own JSON."""
    match content:
        case None:
            return ""
        case str():
            return content
        case [{"type": str()} | {"text": str()} | {"inlineData": _}, *_]:
            return "\n".join(text_of(part, attached) for part in content)
        case {"text": str(text)} if set(content) <= {"text", "type", "cache_control"}:  # type: ignore[call-overload]
            return text
        case {"type": "image" | "input_image" | "document"} | {"inlineData": _}:
            if attached is not None:
                attached.append(content)
            return "attachment"
        case {"content": list(parts)}:
            return text_of(parts, attached)
        case _:
            return json.dumps(content, ensure_ascii=False, indent=0)
