"""What Gemini CLI puts round a tool's output, and the prompts that it writes. All its readers share this."""

import re

# The process group is new with every command, so no result would ever repeat.
_WRAPPING = r"(?m)^(?:</?untrusted_context>|Process Group PGID: \d+)$\n?"
# What a hook, such as ours, added for the model. It is no part of what the tool returned.
_HOOK_CONTEXT = "\n\n<hook_context>"
SHELL = "run_shell_command"
# How its own prompts open. Nothing else tells them from the person's.
FROM_HOST = ("<session_context>", "<hook_context>", "System: ", "[System: ")


def unwrapped(text: str) -> str:
    return re.sub(_WRAPPING, "", text).removeprefix("Output: ")


def split_hook_context(text: str) -> tuple[str, str]:
    output, _, context = text.partition(_HOOK_CONTEXT)
    return (
        (output, context.removesuffix("</hook_context>")) if text.endswith("</hook_context>") else (text, "")
    )


def command_failed(text: str) -> bool | None:
    """From a shell call's whole output. The call has the status "success" however the command ended."""
    if codes := re.findall(r"(?m)^Exit Code: (-?\d+)$", text):
        return bool(codes[-1] != "0")
    # Only a command that ran to its end names its group, and an exit code of 0 is left out.
    ended = "\nProcess Group PGID: " in text and not re.search(r"(?m)^Signal: \w", text)
    return False if ended else None
