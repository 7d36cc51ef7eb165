"""What Copilot CLI puts after a command's output. It stays light, for the hooks."""

import re

# The shell's number is new with every command, so no result would ever repeat.
_ENDING = r"(?m)^<(?:shellId: \S+ )?(?:completed|exited) with exit code (-?\d{1,9})>$"
# What a hook, such as ours, added for the model. It is no part of what the tool returned.
_GUIDANCE = r'\n\nTool "[^"\n]*" \w+\. Additional guidance from \w+ hooks:\n'


def split_guidance(text: str) -> tuple[str, str]:
    output, *guidance = re.split(_GUIDANCE, text, maxsplit=1)
    return output, "".join(guidance)


def unwrapped(text: str) -> str:
    return re.sub(_ENDING, r"Exit code \1", text)


def exit_code(text: str) -> int | None:
    endings = re.findall(_ENDING, text)
    return int(endings[-1]) if endings else None
