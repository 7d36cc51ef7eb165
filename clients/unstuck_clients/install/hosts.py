"""Where each host keeps its settings, and what goes there."""

import os
from dataclasses import dataclass
from pathlib import Path

from .hook_entries import HookEntries
from .loader import Loader


@dataclass(frozen=True)
class Host:
    title: str
    program: str
    # The first of these variables that is set names the user's folder, with what follows it.
    variables: dict[str, str]
    user_folder: str
    project_folder: str
    file: str
    attachment: HookEntries | Loader
    next_step: str

    def path(self, *, project: bool) -> Path:
        if project:
            return Path.cwd() / self.project_folder / self.file
        for variable, below in self.variables.items():
            if value := os.environ.get(variable):
                return Path(value).expanduser().absolute() / below / self.file
        return Path.home() / self.user_folder / self.file


def _every(*events: str) -> dict[str, str | None]:
    return dict.fromkeys(events)


HOSTS = {
    "pi": Host(
        "Pi",
        "pi",
        {"PI_CODING_AGENT_DIR": ""},
        ".pi/agent",
        ".pi",
        "extensions/unstuck.ts",
        Loader("pi", "export default"),
        "Restart Pi, or type /reload.",
    ),
    "claude-code": Host(
        "Claude Code",
        "claude",
        {"CLAUDE_CONFIG_DIR": ""},
        ".claude",
        ".claude",
        "settings.json",
        HookEntries(
            "claude-code",
            _every("UserPromptSubmit", "PostToolBatch", "PostCompact", "Stop", "SubagentStop", "SessionEnd"),
            {"timeout": 15},
        ),
        "Restart Claude Code.",
    ),
    "codex": Host(
        "Codex",
        "codex",
        {"CODEX_HOME": ""},
        ".codex",
        ".codex",
        "hooks.json",
        HookEntries(
            "codex",
            _every("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostCompact", "Stop", "SubagentStop"),
            {"timeout": 15},
        ),
        "Codex skips a new or changed hook until you trust it: type /hooks in Codex.\n"
        "Its hooks can only deny further calls. For a real stop, use `unstuck run -- codex exec --json ...`.",
    ),
    "gemini": Host(
        "Gemini CLI",
        "gemini",
        {"GEMINI_CLI_HOME": ".gemini"},
        ".gemini",
        ".gemini",
        "settings.json",
        HookEntries(
            "gemini",
            _every("BeforeAgent", "BeforeModel", "AfterTool", "AfterAgent")
            | {"BeforeTool": "^invoke_agent$"},
            {"name": "unstuck", "timeout": 15_000},
            allows_comments=True,
            failure_blocks=True,
        ),
        "Restart Gemini CLI.",
    ),
    "opencode": Host(
        "opencode",
        "opencode",
        {"OPENCODE_CONFIG_DIR": "", "XDG_CONFIG_HOME": "opencode"},
        ".config/opencode",
        ".opencode",
        "plugins/unstuck.ts",
        Loader("opencode", "export const unstuck ="),
        "Restart opencode.",
    ),
}
