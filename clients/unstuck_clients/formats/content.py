"""What the model reads of a message or a result: text, a list of parts, or a tool's own JSON.

Every hook imports this, so it stays light.
"""

import json
from zlib import crc32

_ATTACHMENTS = ("image", "image_url", "input_image", "audio", "document", "resource", "resource_link")


def digest_of(*values: object) -> str:
    return f"{crc32(json.dumps(values, sort_keys=True).encode()):08x}"


def text_of(content: object) -> str:
    return flatten(content)[0]


def flatten(content: object) -> tuple[str, str | None]:
    """The text, and a digest of the pictures and other attachments, so that a new one is a new result."""
    match content:
        case None | str():
            return content or "", None
        case list(parts) | {"content": list(parts)}:
            flat = [flatten(part) for part in parts]
            digests = [digest for _, digest in flat if digest]
            return "\n".join(text for text, _ in flat), digest_of(digests) if digests else None
        case {"text": str(text), "type": str(kind)} if kind.endswith("text"):
            return text, None
        case {"text": str(text), **others} if others.keys() <= {"thought", "thoughtSignature"}:
            return text, None
        case dict(part) if part.get("type") in _ATTACHMENTS or "inlineData" in part:
            digest = digest_of(part)
            return f"[attachment {digest}]", digest
    return json.dumps(content, ensure_ascii=False, indent=0), None
