from collections.abc import Iterator
from pathlib import Path

from ...install.hook_entries import Diagnosis, HookEntries
from ...install.target import Target
from ...routes.hook.reports import Json


def _obstacles(settings: Json, path: Path) -> Iterator[Diagnosis]:
    config = settings.get("hooksConfig")
    if isinstance(config, dict) and (
        config.get("enabled") is False or "unstuck" in str(config.get("disabled"))
    ):
        yield Diagnosis("FIX", "`hooksConfig` switches our hooks off. Type /hooks to enable them.")


_HOOKS = HookEntries(
    "gemini",
    dict.fromkeys(["BeforeAgent", "BeforeModel", "AfterTool", "AfterAgent", "SessionEnd"])
    | {"BeforeTool": "^invoke_agent$"},
    {"name": "unstuck", "timeout": 15_000},
    _obstacles,
    allows_comments=True,
    added_later=["SessionEnd"],
)
_FOLDER = ".gemini"
TARGET = Target(
    "Gemini CLI",
    "gemini",
    {"GEMINI_CLI_HOME": _FOLDER},
    _FOLDER,
    _FOLDER,
    "settings.json",
    _HOOKS,
    oldest="0.51.0",
)
