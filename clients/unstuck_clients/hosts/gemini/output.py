"""What Gemini CLI puts round a tool's output. Its hooks, its stream and its saved chats all read it here."""

import re

# The process group is new with every command, so no result would ever repeat.
_WRAPPING = r"(?m)^(?:</?untrusted_context>|Process Group PGID: \d+)$\n?"


def unwrapped(text: str) -> str:
    return re.sub(_WRAPPING, "", text).removeprefix("Output: ")
