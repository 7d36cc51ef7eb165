"""The text of a message or a result, with a stand-in for whatever the stream does not show as text."""

from hashlib import blake2b

from unstuck_protocol.envelope import encode

from .translator import as_records, as_text


def stand_in(*identity: object) -> str:
    """Equal only for equal things. It is spelled as words, since the rules take digests for noise."""
    digest = blake2b(encode(identity), digest_size=9).digest()
    syllables = ["bdfgklmnprstvzhj"[byte >> 4] + "aiou"[byte & 3] for byte in digest]
    return " ".join("".join(syllables[start : start + 3]) for start in (0, 3, 6))


def content_text(content: object) -> str:
    """`content` is a string or a list of blocks. A new picture must count as a new result."""
    if isinstance(content, str):
        return content
    return "\n".join(
        as_text(block.get("text")) if block.get("type") == "text" else stand_in(block)
        for block in as_records(content)
    )
