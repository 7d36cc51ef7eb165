from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...install.hook_entries import Diagnosis, HookEntries
from ...install.json_text import JsonText
from ...install.target import Target
from ...routes.hook.reports import Json


def _obstacles(settings: Json, path: Path) -> Iterator[Diagnosis]:
    own = TARGET.path(project=False).parents[1] / "settings.json"
    with suppress(OSError, ValueError):
        settings = JsonText(own.read_text("utf-8-sig"), allow_comments=True).data | settings
    if settings.get("disableAllHooks"):
        yield Diagnosis("FIX", f"`disableAllHooks` is set here or in {own}, so no hook runs. Remove it.")


_EVENTS = [
    *("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
    *("PreCompact", "Stop", "SubagentStop", "SessionEnd"),
]
_HOOKS = HookEntries(
    "copilot",
    dict.fromkeys(_EVENTS),
    {"timeout": 15},
    _obstacles,
    notice=lambda text: {"type": "progress", "message": text},
    own_file=True,
)
TARGET: Target = Target(
    "Copilot CLI",
    "copilot",
    {"COPILOT_HOME": ""},
    ".copilot",
    ".github",
    "hooks/unstuck.json",
    _HOOKS,
    oldest="1.0.85",
)
