from ...install.hook_entries import HookEntries
from ...install.target import Target
from .trust import obstacles

_EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostCompact", "Stop", "SubagentStop"]
_HOOKS = HookEntries(
    "codex", dict.fromkeys(_EVENTS), {"timeout": 15}, lambda settings, path: obstacles(settings, path, TARGET)
)
_NEXT_STEP = "Codex skips a new or changed hook until you trust it: type /hooks in Codex."
TARGET: Target = Target(
    "Codex", "codex", {"CODEX_HOME": ""}, ".codex", ".codex", "hooks.json", _HOOKS, _NEXT_STEP
)
