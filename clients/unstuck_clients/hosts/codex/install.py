import tomllib
from collections.abc import Iterator
from pathlib import Path

from ...install.hook_entries import Diagnosis, HookEntries
from ...install.target import Target
from ...routes.hook.reports import Json


def _obstacles(settings: Json, path: Path) -> Iterator[Diagnosis]:
    try:
        config = tomllib.loads(TARGET.path(project=False).with_name("config.toml").read_text("utf-8-sig"))
    except (OSError, ValueError):
        config = {}
    match config:
        case {"features": {"hooks": False} | {"codex_hooks": False}}:
            yield Diagnosis("FIX", "Its config.toml switches hooks off under [features]. Remove that line.")
        case {"hooks": {"state": dict(trusted)}} if any(key.startswith(f"{path}:") for key in trusted):
            pass
        case _:
            yield Diagnosis("note", "Codex skips these hooks until you trust them: type /hooks in Codex.")


_EVENTS = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostCompact", "Stop", "SubagentStop"]
_HOOKS = HookEntries("codex", dict.fromkeys(_EVENTS), {"timeout": 15}, _obstacles)
_NEXT_STEP = (
    "Codex skips a new or changed hook until you trust it: type /hooks in Codex.\n"
    "Its hooks can only deny further calls. For a real stop, use `unstuck run -- codex exec --json ...`."
)
TARGET = Target("Codex", "codex", {"CODEX_HOME": ""}, ".codex", ".codex", "hooks.json", _HOOKS, _NEXT_STEP)
