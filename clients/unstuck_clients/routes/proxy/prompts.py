"""Tells a person's words in a user message from what the host has put around them."""

import re
from itertools import groupby

from unstuck.for_clients import MARKER

from ...formats.apis.messages import add_message
from ...formats.apis.parts import add_results, is_summary
from ...formats.builder import ReportBuilder
from ...formats.content import text_of
from ...formats.fields import Record, first

_TAGGED = re.compile(r"\s*<([\w-]{1,40})>(.*)</\1>\s*", re.DOTALL)
_BY_PERSON = re.compile(r"user|task|feedback|answer")
_HOST_NOTE = re.compile(r"\s*<(?:system[-_]reminder|environment_\w+)>")
# Aider adds a paragraph of its own to the last prompt.
_COMMAND = re.compile(
    r"/?unstuck +(on|off|reset|status|allow(?: +--save)?) *(?:\Z|\r?\n\r?\n)", re.IGNORECASE
)
_CORRECTION = re.compile(rf"(?:^|: |>){re.escape(MARKER)} ", re.MULTILINE)


def add_input(builder: ReportBuilder, message: Record, from_block: int, *, after_results: bool) -> None:
    """One message to the model. A prompt that follows a stop may share its message with the last results."""
    if message.get("role") != "user":
        add_message(builder, message)
        return
    content = message.get("content")
    blocks = content[from_block:] if isinstance(content, list) else [content]
    after_results |= add_results(builder, blocks)
    texts = [text_of(block) for block in blocks if not (isinstance(block, dict) and "tool_use_id" in block)]
    words = [said for text in texts if (said := _words_of_person(text))]
    if after_results:
        # A picture that a tool took is sent after its result, where a result can only be text.
        words = [said for said in words if not said.startswith("[attachment ")]
    if not (words or after_results):
        add_message(builder, {"role": "user", "content": "\n".join(texts)})
    # Prompts that got no response share a message, and any of them may be a command.
    for command, prompt in groupby(words, command_in):
        add_message(builder, {"role": "user", "content": command or "\n".join(prompt)})


def _words_of_person(text: str) -> str:
    tagged = _TAGGED.fullmatch(text)
    if not tagged or is_summary(text):
        return text.strip()
    return tagged[2].strip() if _BY_PERSON.search(tagged[1]) and "notif" not in tagged[1] else ""


def is_host_note(text: str) -> bool:
    return _HOST_NOTE.match(text) is not None and not _words_of_person(text)


def command_in(prompt: str) -> str | None:
    found = _COMMAND.match(prompt.strip())
    return found and f"/unstuck {found[1].lower()}"


def holds_correction(message: Record) -> bool:
    """The proxy's own never come back from the agent, so such a one is from hooks or an extension."""
    text = text_of(first(message, "content", "output"))
    return MARKER in text and _CORRECTION.search(text) is not None
