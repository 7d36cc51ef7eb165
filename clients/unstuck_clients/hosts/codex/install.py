from ...install.hook_entries import HookEntries
from ...install.target import Target
from .trust import obstacles

_EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostCompact", "Stop", "SubagentStop"]
_LATER = ["PreModelRequest", "SessionEnd"]
_HOOKS = HookEntries(
    "codex",
    dict.fromkeys([*_EVENTS, *_LATER]),
    {"timeout": 15},
    lambda settings, path: obstacles(settings, path, TARGET),
    added_later=_LATER,
    failing_on_purpose=["PreModelRequest"],
    # The most that Codex allows there.
    fields_at={"SessionEnd": {"timeout": 3}},
)
_NEXT_STEP = "Codex skips a new or changed hook until you trust it: type /hooks in Codex."
TARGET: Target = Target(
    "Codex",
    "codex",
    {"CODEX_HOME": ""},
    ".codex",
    ".codex",
    "hooks.json",
    _HOOKS,
    _NEXT_STEP,
    oldest="0.150.0",
)
