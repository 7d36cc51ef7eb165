"""What Codex puts in place of a tool's output. Its hooks and its rollouts' readers all read it here."""

import re

_REJECTED = (
    r"unsupported (?:custom tool )?call: |failed to parse function arguments|apply_patch verification failed"
    r"|(?:Command|Tool call) blocked by PreToolUse hook"
)


def is_rejection(text: str) -> bool:
    """How Codex answers a call that it did not run."""
    return re.match(_REJECTED, text) is not None
