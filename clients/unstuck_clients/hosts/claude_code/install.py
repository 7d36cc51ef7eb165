from collections.abc import Iterator
from pathlib import Path

from ...install.hook_entries import Diagnosis, HookEntries
from ...install.mod import Mod
from ...install.target import Target
from ...routes.hook.reports import Json


def _obstacles(settings: Json, path: Path) -> Iterator[Diagnosis]:
    if settings.get("disableAllHooks"):
        yield Diagnosis("FIX", "`disableAllHooks` is set, so no hook runs. Remove it.")


_EVENTS = ["UserPromptSubmit", "PostToolBatch", "PostCompact", "Stop", "SubagentStop", "SessionEnd"]
_LATER = ["PostToolUse", "PostToolUseFailure", "StopFailure"]
_HOOKS = HookEntries(
    "claude-code",
    dict.fromkeys([*_EVENTS, *_LATER]),
    {"timeout": 15},
    _obstacles,
    added_later=_LATER,
    failing_on_purpose=["SessionEnd"],
)
TARGET = Target(
    "Claude Code",
    "claude",
    {"CLAUDE_CONFIG_DIR": ""},
    ".claude",
    ".claude",
    "settings.json",
    _HOOKS,
    mod=Mod("claude-code", "skills/unstuck", since="2.1.287"),
    oldest="2.1.228",
)
